# From the repository's root: docker build -f server/Dockerfile [--build-arg TAGS=postgres] -t any-db-mcp .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TAGS="" VERSION="" TARGETOS TARGETARCH
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -tags "$TAGS" -ldflags "-s -w -X main.version=$VERSION" -o /image/any-db-mcp ./server/cmd/any-db-mcp
RUN install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt && mkdir -m 1777 /image/tmp

FROM scratch
# The MCP registry takes this label as proof that the image belongs to the entry of that name.
LABEL io.modelcontextprotocol.server.name="io.github.any-db-mcp/any-db-mcp"
COPY --from=build /image /
USER 65534:65534
ENTRYPOINT ["/any-db-mcp"]
