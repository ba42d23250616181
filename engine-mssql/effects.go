package mssql

import (
	"context"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

var _ engine.TableVersioner = (*conn)(nil)

// TableVersion also changes each minute, since no date follows permissions.
func (c *conn) TableVersion(ctx context.Context, tables []engine.Name) (string, error) {
	var version strings.Builder
	for _, table := range tables {
		c.reset(ctx)
		known := version.Len()
		err := c.each(ctx, queries.Text("table_version"), []any{c.dialect.QuoteName(table)}, func(r sqldb.Record) {
			version.WriteString(r.Text(0) + " " + r.Text(1) + " ")
		})
		if err != nil || version.Len() == known {
			return "", err
		}
	}
	if len(tables) > 0 {
		version.WriteString(time.Now().UTC().Format("2006-01-02T15:04"))
	}
	return version.String(), nil
}
