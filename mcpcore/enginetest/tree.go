package enginetest

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// checkTree makes sure that the parser comes to an end on any text, and that each node lies within it.
func checkTree(t *testing.T, d *engine.Dialect, sql string) {
	for _, parse := range []func(string, *engine.Dialect) (*sqltree.Tree, error){sqltree.ParseText, sqltree.ParseCode} {
		tree, err := parse(sql, d)
		if err != nil {
			return
		}
		sqltree.Inspect(tree.Root, func(n sqltree.Node) bool {
			if span := n.Extent(); span.Start < 0 || span.Start > span.End || span.End > len(tree.Tokens) {
				t.Fatalf("%q has a %T at the tokens %v of %d", sql, n, span, len(tree.Tokens))
			}
			if write, ok := n.(*sqltree.Write); ok {
				tree.Changed(write)
			}
			return true
		})
	}
}
