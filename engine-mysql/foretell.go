package mysql

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/foretell"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (c *conn) Foretell() func(context.Context, *engine.DDL) (engine.Forecast, error) {
	if product := c.facts.product; product != mySQL && product != mariaDB {
		return func(context.Context, *engine.DDL) (engine.Forecast, error) {
			doubt := product + " changes tables by rules of its own."
			return engine.Forecast{Work: engine.WorkUnknown, Doubts: []string{doubt}}, nil
		}
	}
	return foretell.NewScript(c.facts.product == mariaDB, c.facts.version, c.dialect).Foretell
}
