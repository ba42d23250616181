package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.Scripter = (*conn)(nil)

// Dedicate keeps the handle, which holds the script's settings and temporary tables, until the session closes.
func (c *conn) Dedicate(ctx context.Context, _ engine.ScriptNeeds) (engine.Conn, error) {
	if err := c.Ping(ctx); err != nil {
		return nil, err
	}
	c.scripted = true
	return c, nil
}

// scriptPragma reports a setting of the connection alone.
func scriptPragma(name string) bool {
	return slices.Contains(strings.Split(dialect.EarlyPragmas+"|"+dialect.Pragmas, "|"), name)
}
