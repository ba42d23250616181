package mssql

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/engine-mssql/internal/foretell"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (c *conn) Foretell() func(context.Context, *engine.DDL) (engine.Forecast, error) {
	return foretell.NewScript(c.Dialect()).Foretell
}
