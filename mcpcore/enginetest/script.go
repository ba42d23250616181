package enginetest

import (
	"context"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/imports"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/write"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// RunScript has the core check a script and run it on conn, which it then closes.
// With a failure it returns the line, or zero if the failure has none.
func RunScript(t *testing.T, conn engine.Conn, mode engine.Mode, text string) (line int, err error) {
	t.Helper()
	registry, err := conns.NewRegistry(&settings.Settings{
		Policy:      settings.Policy{Mode: mode},
		Connections: []settings.Connection{{Name: "only", Target: engine.Config{Host: "only"}}},
	}, []engine.Engine{oneSession{conn}})
	if err != nil {
		t.Fatal(err)
	}
	defer registry.Close()
	err = registry.All()[0].Use(t.Context(), func(lease *conns.Lease) error {
		checked, failed, err := script.Check(t.Context(), lease, imports.FromText(text), func(*script.Step) {})
		if err == nil {
			failed, err = runChecked(t.Context(), lease, checked)
		}
		if failed != nil {
			line = failed.Line
		}
		return err
	})
	return line, err
}

func runChecked(ctx context.Context, lease *conns.Lease, checked *script.Script) (failed *script.Step, err error) {
	outcome, err := write.RunScript(ctx, lease, write.ScriptJob{
		Script: checked,
		Start:  func(*script.Step) engine.Sink { return engine.RowFunc(func([]engine.Value) error { return nil }) },
		Done:   func(*script.Step, engine.Result) {},
	})
	if outcome == nil {
		return nil, err
	}
	return outcome.Failed, err
}

// oneSession is an engine with nothing but a session that is already open.
type oneSession struct{ conn engine.Conn }

func (oneSession) Info() engine.Info                              { return engine.Info{Name: "only", DefaultPort: 1} }
func (o oneSession) Open(engine.Config) (engine.Connector, error) { return o, nil }
func (o oneSession) Connect(context.Context) (engine.Conn, error) { return o.conn, nil }
func (oneSession) Target() string                                 { return "only" }
func (oneSession) Notices() []string                              { return nil }
func (oneSession) Close() error                                   { return nil }
