package resolve

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// InCatalog returns a lookup that reads the columns of each table once, and of no other table.
func InCatalog(reader catalog.Reader) Lookup {
	found := map[engine.Name]*engine.Table{}
	return func(ctx context.Context, node *sqltree.Table) (*engine.Table, error) {
		name := node.Name.Object()
		table, known := found[name]
		if known || node.Call != nil {
			return table, nil
		}
		table, err := reader.ColumnsOf(ctx, name)
		found[name] = table
		return table, err
	}
}
