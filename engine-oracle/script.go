package oracle

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.Scripter = (*conn)(nil)

// Dedicate sets the wait for locks now, so that it does not later replace the script's own.
// Nothing else in a session is ever reset.
func (c *conn) Dedicate(ctx context.Context, needs engine.ScriptNeeds) (engine.Conn, error) {
	if err := c.waitForLocks(ctx, needs.Bounds.LockTimeout); err != nil {
		return nil, err
	}
	return c, nil
}
