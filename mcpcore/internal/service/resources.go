package service

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
)

func (s *service) addResources() {
	if !s.Tools.OffersResources() {
		return
	}
	s.resourcesChanged()
	s.server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: tools.TableTemplate, Name: "table", MIMEType: tools.ResourceType,
		Description: "The columns, indexes and foreign keys of a table",
	}, s.readResource)
	s.server.AddResourceTemplate(&mcp.ResourceTemplate{
		URITemplate: tools.QualifiedTemplate, Name: "schema-table", MIMEType: tools.ResourceType,
		Description: "The columns, indexes and foreign keys of a table in a given schema",
	}, s.readResource)
}

// resourcesChanged adds the one fixed resource. Adding it again is how the SDK is made to send list_changed.
func (s *service) resourcesChanged() {
	if s.Tools.OffersResources() {
		s.server.AddResource(&mcp.Resource{
			URI: tools.TablesURI, Name: "tables", MIMEType: tools.ResourceType,
			Description: "Every table, with its size",
		}, s.readResource)
	}
}

func (s *service) readResource(ctx context.Context, req *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
	resource, ok := s.Tools.ReadResource(ctx, s.requester(req), req.Params.URI)
	if !ok {
		return nil, mcp.ResourceNotFoundError(req.Params.URI)
	}
	if resource.Missing != "" && req.ProtocolVersion() >= sessionlessRevision {
		data := encode.Marshal(map[string]string{"uri": req.Params.URI})
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: resource.Missing, Data: data}
	}
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: resource.Text}}}, nil
}

// listResources adds the tables to the SDK's own listing, which fixed returns.
func (s *service) listResources(
	ctx context.Context, req *mcp.ListResourcesRequest, fixed func() (mcp.Result, error),
) (mcp.Result, error) {
	var cursor string
	if req.Params != nil {
		// The SDK rejects a cursor that is not its own.
		cursor, req.Params.Cursor = req.Params.Cursor, ""
	}
	result, err := fixed()
	listing, ok := result.(*mcp.ListResourcesResult)
	if err != nil || !ok {
		return result, err
	}
	if s.requester(req).View {
		listing.Resources = append(listing.Resources, viewResource())
	}
	if !s.Tools.OffersResources() {
		return listing, nil
	}
	tables, next, err := s.Tools.ListResources(ctx, s.requester(req), cursor)
	if err != nil {
		return nil, invalidParams(err)
	}
	if cursor != "" {
		listing.Resources = listing.Resources[:0]
	}
	listing.Resources, listing.NextCursor = append(listing.Resources, tables...), next
	return listing, nil
}

func (s *service) complete(ctx context.Context, req *mcp.CompleteRequest) (*mcp.CompleteResult, error) {
	var schema string
	if req.Params.Context != nil {
		schema = req.Params.Context.Arguments["schema"]
	}
	argument := req.Params.Argument
	completion := s.Tools.Complete(ctx, s.requester(req), argument.Name, argument.Value, schema)
	return &mcp.CompleteResult{Completion: completion}, nil
}
