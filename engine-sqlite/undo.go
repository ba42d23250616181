package sqlite

import (
	"context"
	"regexp"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/capi"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.RowCopier = (*conn)(nil)

// CopySyntax has no locks, since a transaction holds the whole file.
func (*conn) CopySyntax() *engine.CopySyntax {
	const maxParams = 32766
	return &engine.CopySyntax{MaxParams: maxParams, Defer: "PRAGMA defer_foreign_keys = ON"}
}

var resolvesConflicts = regexp.MustCompile(`(?is)\bCONFLICT\b.*\b(REPLACE|IGNORE)\b`)

// TableCopies takes values as they are, since a value carries its own type.
func (c *conn) TableCopies(ctx context.Context, tables []*engine.Table) ([]engine.TableCopy, error) {
	return inspect(ctx, c, func(context.Context) ([]engine.TableCopy, error) {
		resolving := map[string]bool{}
		err := c.db.Each("SELECT name, sql FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%conflict%'", func(row *capi.Stmt) {
			resolving[row.String(0)] = resolvesConflicts.MatchString(row.String(1))
		})
		copies := make([]engine.TableCopy, len(tables))
		for i, table := range tables {
			if resolving[table.Name.Name] {
				// The table would make room for a row by deleting another, or pass over it.
				copies[i] = engine.TableCopy{Insert: "INSERT OR ABORT INTO {}", Update: "UPDATE OR ABORT {}"}
			}
		}
		return copies, err
	})
}
