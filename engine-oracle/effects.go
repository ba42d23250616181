package oracle

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

var _ engine.TableVersioner = (*conn)(nil)

// TableVersion goes by LAST_DDL_TIME. That counts whole seconds, so a time that has only just been set says nothing.
// It misses grants to a role, so the version also changes each minute. A synonym has none.
func (c *conn) TableVersion(ctx context.Context, tables []engine.Name) (string, error) {
	var version strings.Builder
	for _, table := range tables {
		known, recent := version.Len(), false
		err := c.each(ctx, queries.Text("table_version"), []any{cmp.Or(table.Schema, c.schema), table.Name},
			func(r sqldb.Record) {
				version.WriteString(r.Text(0) + " " + r.Text(1) + " ")
				recent = recent || r.Int(2) == 1
			})
		if err != nil || recent || version.Len() == known {
			return "", err
		}
	}
	if len(tables) > 0 {
		version.WriteString(time.Now().UTC().Format("2006-01-02T15:04"))
	}
	return version.String(), nil
}
