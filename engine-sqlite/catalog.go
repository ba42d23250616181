package sqlite

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/schema"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (c *conn) CatalogVersion(ctx context.Context) (string, error) {
	return inspect(ctx, c, func(context.Context) (string, error) { return c.db.version.Token(c.db.DB) })
}

func (c *conn) Inspect(ctx context.Context, scope engine.Scope) (*engine.Catalog, error) {
	return inspect(ctx, c, func(ctx context.Context) (*engine.Catalog, error) {
		catalog, err := schema.Read(ctx, c.db.DB, scope)
		if err == nil && c.connector.options.noForeignKeys {
			// A key that is not enforced sets nothing off.
			for i := range catalog.ForeignKeys {
				catalog.ForeignKeys[i].OnDelete, catalog.ForeignKeys[i].OnUpdate = "", ""
			}
		}
		return catalog, err
	})
}

func (c *conn) RowCounts(ctx context.Context, scope engine.Scope) (map[engine.Name]engine.RowCount, error) {
	return inspect(ctx, c, func(ctx context.Context) (map[engine.Name]engine.RowCount, error) {
		defer c.db.StandInCollations()()
		return schema.Count(ctx, c.db.DB, scope, schema.CountBudget)
	})
}

// inspect runs read on one snapshot of the database.
func inspect[T any](ctx context.Context, c *conn, read func(context.Context) (T, error)) (result T, err error) {
	err = c.call(ctx, engine.Statement{}, func(ctx context.Context) error {
		c.db.AllowQuotedStrings(true)
		if err := c.db.Exec("BEGIN"); err != nil {
			return err
		}
		result, err = read(ctx)
		return err
	})
	return result, err
}

func (c *conn) Objects(ctx context.Context, schemaName string, withCode bool) ([]engine.Object, error) {
	return inspect(ctx, c, func(context.Context) ([]engine.Object, error) {
		return schema.Objects(c.db.DB, schemaName, withCode)
	})
}

func (c *conn) Define(ctx context.Context, object engine.Object) ([]engine.Object, error) {
	return inspect(ctx, c, func(context.Context) ([]engine.Object, error) { return schema.Define(c.db.DB, object) })
}
