package service

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const methodListTools = "tools/list"

// listTools puts our tools before those that an embedder has added, which the SDK lists.
func (s *service) listTools(ctx context.Context, req *mcp.ListToolsRequest, sdk mcp.MethodHandler) (mcp.Result, error) {
	result, err := sdk(ctx, methodListTools, req)
	listing, ok := result.(*mcp.ListToolsResult)
	if err != nil || !ok {
		return result, err
	}
	listing.Tools = slices.DeleteFunc(listing.Tools, func(added *mcp.Tool) bool { return s.Tools.Offers(added.Name) })
	if req.Params == nil || req.Params.Cursor == "" {
		ours := s.Tools.List(s.session)
		if s.requester(req).View {
			ours = s.withView(ours)
		}
		listing.Tools = append(ours, listing.Tools...)
	}
	return listing, nil
}

// isAdded reports whether a call is for a tool that an embedder has added. The SDK tells that only by listing them.
func isAdded(ctx context.Context, call *mcp.CallToolRequest, sdk mcp.MethodHandler) bool {
	page := &mcp.ListToolsRequest{Session: call.Session, Params: &mcp.ListToolsParams{}}
	for {
		result, err := sdk(ctx, methodListTools, page)
		listing, ok := result.(*mcp.ListToolsResult)
		if err != nil || !ok {
			return false
		}
		if slices.ContainsFunc(listing.Tools, func(added *mcp.Tool) bool { return added.Name == call.Params.Name }) {
			return true
		}
		if listing.NextCursor == "" {
			return false
		}
		page.Params.Cursor = listing.NextCursor
	}
}
