package scripted

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// Serve starts the core with one connection in full mode. It returns a function that calls a tool with arguments
// in JSON, and returns the reply.
func Serve(t testing.TB, served engine.Engine, url string) func(tool, args string) string {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	core, err := mcpcore.New(settings.Settings{
		Policy: settings.Policy{Mode: engine.Full}, Connections: []settings.Connection{{URL: url}},
	}, served)
	must(err)
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, err = core.Session(settings.Caller{}).Connect(t.Context(), serverEnd, nil)
	must(err)
	client, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), clientEnd, nil)
	must(err)
	t.Cleanup(func() { _ = errors.Join(client.Close(), core.Close()) })
	return func(tool, args string) string {
		reply, err := client.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
		must(err)
		return reply.Content[0].(*mcp.TextContent).Text
	}
}
