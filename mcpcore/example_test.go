package mcpcore_test

import (
	"context"
	"fmt"
	"log"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// dial connects a client in the same process. A program would call server.Run with a transport such as stdio.
func dial(ctx context.Context, server *mcp.Server) *mcp.ClientSession {
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	if _, err := server.Connect(ctx, serverEnd, nil); err != nil {
		log.Fatal(err)
	}
	client, err := mcp.NewClient(&mcp.Implementation{Name: "example"}, nil).Connect(ctx, clientEnd, nil)
	if err != nil {
		log.Fatal(err)
	}
	return client
}

// A program gives the core its settings and its engines, such as sqlite.New(). Here a toy engine stands in.
func ExampleNew() {
	ctx := context.Background()
	core, err := mcpcore.New(settings.Settings{
		Policy:      settings.Policy{Mode: engine.ReadOnly},
		Connections: []settings.Connection{{Name: "shop", URL: "toy://localhost/shop"}},
		Observe:     func(call settings.Call) { fmt.Printf("%s: %d rows %s\n", call.Tool, call.Rows, call.Code) },
	}, toyEngine{})
	if err != nil {
		log.Fatal(err)
	}
	defer core.Close()

	client := dial(ctx, core.Session(settings.Caller{Name: "ann"}))
	defer client.Close()
	for _, sql := range []string{"INSERT INTO items VALUES (1)", "SELECT name FROM items"} {
		_, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "query", Arguments: map[string]string{"sql": sql}})
		if err != nil {
			fmt.Println(err)
			return
		}
	}
	// Output:
	// query: 0 rows refused
	// query: 1 rows
}

// A program may add tools of its own beside the built-in ones.
func ExampleServer_Session() {
	ctx := context.Background()
	core, err := mcpcore.New(settings.Settings{Tools: []string{"schema", "query"}}, toyEngine{})
	if err != nil {
		log.Fatal(err)
	}
	defer core.Close()

	server := core.Session(settings.Caller{})
	mcp.AddTool(server, &mcp.Tool{Name: "on_call", Description: "Say who looks after the database today."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "The platform team"}}}, nil, nil
		})

	client := dial(ctx, server)
	defer client.Close()
	for tool, err := range client.Tools(ctx, nil) {
		if err != nil {
			fmt.Println(err)
			return
		}
		fmt.Println(tool.Name)
	}
	result, err := client.CallTool(ctx, &mcp.CallToolParams{Name: "on_call"})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(result.Content[0].(*mcp.TextContent).Text)
	// Output:
	// schema
	// query
	// on_call
	// The platform team
}

func ExampleServer_Check() {
	core, err := mcpcore.New(settings.Settings{
		Connections: []settings.Connection{
			{Name: "live", URL: "toy://localhost/live", Policy: settings.Policy{Mode: engine.ReadOnly}},
			{Name: "staging", URL: "toy://localhost/staging"},
		},
	}, toyEngine{})
	if err != nil {
		log.Fatal(err)
	}
	defer core.Close()

	for _, report := range core.Check(context.Background()) {
		fmt.Println(report.Name, report.Mode, report.Server.Product, report.Err)
	}
	// Output:
	// live readonly Toy <nil>
	// staging readwrite Toy <nil>
}
