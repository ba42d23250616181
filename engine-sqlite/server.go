package sqlite

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/capi"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// Ping reads the file's header, which is where a file that is no database fails.
func (c *conn) Ping(ctx context.Context) error {
	return c.call(ctx, engine.Statement{}, func(context.Context) error {
		// Only a database can be locked, and the statement that follows has its own bound on waiting.
		defer c.db.Watch(ctx, 0)()
		if err := c.db.Exec("PRAGMA schema_version"); err != nil && !isLocked(err) {
			return openError(c.connector.path, err)
		}
		return nil
	})
}

func (c *conn) Server(ctx context.Context) (engine.Server, error) {
	if err := c.Ping(ctx); err != nil {
		return engine.Server{}, err
	}
	server := engine.Server{Product: "SQLite", Version: capi.Version}
	// There is no account. A handle that is open for reading has no further right, whatever the file's permissions.
	if c.connector.mode > engine.ReadOnly && !c.db.ReadOnly() {
		server.Rights = []engine.Right{{Name: "write the database", NeededBy: engine.ReadWrite}}
	}
	return server, nil
}
