package postgres

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/vet"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// newCheck returns nil if there is nothing to vet, or no way to.
func (c *conn) newCheck(stmt *engine.Statement, writable bool) *vet.Check {
	if stmt.Vet == nil || !c.has(guardVet) {
		return nil
	}
	session := vet.Session{Dialect: c.dialect, StandardStrings: c.standardStrings, Writable: writable}
	return c.connector.routines.Check(stmt, session)
}

// refuseSchemaChange dooms the transaction, unless the operator vouches for a routine that the statement ran.
func (w *write) refuseSchemaChange(ctx context.Context) error {
	c := w.conn
	vouched, err := vet.Vouched(w.stmt.Vet, w.check, func(step wire.Step) error { return c.wire.Run(ctx, step) })
	if vouched && err == nil {
		return nil
	}
	// The failure is the point: whatever the caller does next, the server will not commit.
	doom := wire.Step{SQL: "SELECT 'any-db-mcp refused a schema change'::int"}
	if err := c.wire.Run(context.WithoutCancel(ctx), doom); !wire.Refused(err, "22P02") {
		c.wire.Close()
	}
	return engine.Errorf(engine.CodeRefused, "the statement changed the schema or the server's catalog, "+
		"itself or through a trigger or function, and cannot be committed").
		WithHint("That needs PERMISSION_MODE=full, or the function's name in ALLOW_FUNCTIONS.")
}
