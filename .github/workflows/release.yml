name: release

on:
  push:
    tags: ["mcpcore/v*", "engine-*/v*", "server/v*"]

permissions:
  contents: read

jobs:
  tag:
    runs-on: ubuntu-latest
    outputs:
      module: ${{ steps.read.outputs.module }}
    steps:
      - id: read
        run: echo "module=${GITHUB_REF_NAME%/*}" >>"$GITHUB_OUTPUT"

  test:
    needs: tag
    uses: ./.github/workflows/module.yml
    with:
      module: ${{ needs.tag.outputs.module }}
      released: true

  publish:
    needs: [tag, test]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # The notes list the commits since the module's last tag.
      - uses: actions/setup-go@v6
        with:
          go-version: 1.26.x
          check-latest: true
          cache: false
      - if: needs.tag.outputs.module == 'server'
        uses: goreleaser/goreleaser-action@v6
        with:
          version: v2.11.2
          install-only: true
      - run: .ci/publish "$GITHUB_REF_NAME"
        env:
          GH_TOKEN: ${{ github.token }}
          IMAGE: ${{ vars.IMAGE }}

  # Each registry needs an account first, so a variable of the repository turns it on.
  registries:
    needs: [tag, publish]
    if: needs.tag.outputs.module == 'server'
    runs-on: ubuntu-latest
    permissions:
      contents: read
      id-token: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: gh release download "$GITHUB_REF_NAME" --dir dist --pattern '*.tgz' --pattern server.json
      - name: Publish to npm, the launcher last
        if: vars.PUBLISH_NPM == 'true'
        run: |
          version=${GITHUB_REF_NAME#server/v}
          channel=latest
          [[ $version != *-* ]] || channel=next
          for package in ./dist/any-db-mcp-{linux,darwin,win32}-*.tgz "./dist/any-db-mcp-$version.tgz"; do
            npm publish "$package" --access public --tag "$channel"
          done
      - name: Push the image
        if: vars.IMAGE != ''
        env:
          IMAGE: ${{ vars.IMAGE }}
        run: |
          docker login "${IMAGE%%/*}" --username "$GITHUB_ACTOR" --password-stdin <<<"$GH_TOKEN"
          docker buildx create --use
          docker buildx build --push --platform linux/amd64,linux/arm64 -f server/Dockerfile \
            --build-arg "VERSION=${GITHUB_REF_NAME#server/}" -t "$IMAGE:${GITHUB_REF_NAME#server/v}" .
      - name: Publish to the MCP registry
        if: vars.PUBLISH_NPM == 'true' && vars.PUBLISH_MCP == 'true'
        working-directory: dist
        run: |
          gh release download --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar -xzf mcp-publisher_linux_amd64.tar.gz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
