package service

import (
	"context"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/view"
)

// The names of the MCP Apps extension, and ours within it.
const (
	viewExtension = "io.modelcontextprotocol/ui"
	viewType      = "text/html;profile=mcp-app"
	viewURI       = "ui://any-db-mcp/view"
)

// exhibitKey is in the _meta of a result, which a host gives to the view and not to the model.
// Its value is JSON in a string, since a host would round the numbers of an object.
const exhibitKey = "any-db-mcp/exhibit"

type toolUI struct {
	ResourceURI string   `json:"resourceUri,omitempty"`
	Visibility  []string `json:"visibility,omitempty"`
}

type resourceUI struct {
	PrefersBorder bool `json:"prefersBorder"`
	Permissions   struct {
		ClipboardWrite struct{} `json:"clipboardWrite"`
	} `json:"permissions"`
}

// showsViews reports whether a client's extensions include that of MCP Apps, for our type of page.
func showsViews(extensions map[string]any) bool {
	declared, ok := extensions[viewExtension].(map[string]any)
	types, listsTypes := declared["mimeTypes"].([]any)
	return ok && (!listsTypes || slices.Contains(types, any(viewType)))
}

// withView points the tools that have a view to it, and adds the tool that only the view may call.
func (s *service) withView(listed []*mcp.Tool) []*mcp.Tool {
	for _, tool := range listed {
		if s.Tools.HasView(tool.Name) {
			tool.Meta = mcp.Meta{"ui": toolUI{ResourceURI: viewURI}}
		}
	}
	answer := s.Tools.AnswerDefinition(s.session)
	if answer == nil {
		return listed
	}
	answer.Meta = mcp.Meta{"ui": toolUI{Visibility: []string{"app"}}}
	return append(listed, answer)
}

func viewMeta() mcp.Meta { return mcp.Meta{"ui": resourceUI{PrefersBorder: true}} }

func viewResource() *mcp.Resource {
	return &mcp.Resource{
		URI: viewURI, Name: "view", MIMEType: viewType, Meta: viewMeta(),
		Description: "Draws results, schemas, plans and writes for a person",
	}
}

func readView() *mcp.ReadResourceResult {
	page := &mcp.ResourceContents{URI: viewURI, MIMEType: viewType, Text: view.Chat().HTML, Meta: viewMeta()}
	result := &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{page}}
	result.CacheScope = "private"
	return result
}

// offerView adds to the capabilities of the server, which all of a caller's clients share, in a copy.
func offerView(shared *mcp.ServerCapabilities) *mcp.ServerCapabilities {
	offered := *shared
	offered.Extensions = map[string]any{viewExtension: struct{}{}}
	if offered.Resources == nil {
		offered.Resources = &mcp.ResourceCapabilities{}
	}
	return &offered
}

// greet tells a client that shows views that the server has one.
func (s *service) greet(
	ctx context.Context, method string, req mcp.Request, sdk mcp.MethodHandler,
) (mcp.Result, error) {
	result, err := sdk(ctx, method, req)
	if err != nil || !s.requester(req).View {
		return result, err
	}
	switch greeting := result.(type) {
	case *mcp.InitializeResult:
		greeting.Capabilities = offerView(greeting.Capabilities)
	case *mcp.DiscoverResult:
		greeting.Capabilities = offerView(greeting.Capabilities)
	}
	return result, nil
}
