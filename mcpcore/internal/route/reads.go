package route

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// ViewsWrite reports whether reading the tables may change rows, through a function that a view among them calls.
// It errs towards yes where a definition cannot be read.
func (w *Walker) ViewsWrite(ctx context.Context, tables []engine.Name) (bool, error) {
	k := w.newWalk()
	for ; len(tables) > 0 && len(k.Steps)+len(k.Gaps) == 0; tables = tables[1:] {
		name := tables[0]
		if k.tables[name] {
			continue
		}
		if len(k.tables) >= maxTables {
			return true, nil
		}
		k.tables[name] = true
		view, err := w.Find(ctx, name)
		if err != nil {
			return false, err
		}
		if view == nil || view.Kind != engine.View {
			continue
		}
		link := Link{Kind: ByView, By: view.Name.Name}
		tree := k.parse(sqltree.ParseText, view.Definition, link)
		if tree == nil {
			return true, nil
		}
		if err := k.follow(ctx, k.callsIn(tree, link)); err != nil {
			return false, err
		}
		for _, table := range sqltree.All[*sqltree.Table](tree.Root) {
			tables = append(tables, table.Name.Object())
		}
	}
	return len(k.Steps)+len(k.Gaps) > 0, nil
}
