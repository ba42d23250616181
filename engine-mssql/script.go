package mssql

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.Scripter = (*conn)(nil)

// Dedicate resets the session and makes the engine's settings for the last time.
func (c *conn) Dedicate(ctx context.Context, needs engine.ScriptNeeds) (engine.Conn, error) {
	c.reset(ctx)
	if _, err := c.link.Exec(ctx, c.settings(needs.Bounds.LockTimeout)); err != nil {
		return nil, err
	}
	c.scripted = true
	return c, nil
}
