package sqltree

import "testing"

func TestEachNodeLiesWithinItsParent(t *testing.T) {
	for _, sql := range []string{
		"UPDATE t SET (a, b) = (1, 2), c = 3 WHERE d ORDER BY e DESC, f LIMIT 1",
		"WITH c (n) AS (SELECT 1) SELECT f(a) x FROM c JOIN (SELECT 2) d ON a = b ORDER BY 1",
		"CREATE TABLE t (a int DEFAULT 1, b int, CHECK (b > 0), UNIQUE (a, b))",
		"ALTER TABLE t MODIFY a int DEFAULT 1, ALTER b TYPE int USING 0",
	} {
		tree := mustParse(t, sql)
		for _, parent := range All[Node](tree.Root) {
			for _, child := range All[Node](parent) {
				if child.Extent().Start < parent.Extent().Start || child.Extent().End > parent.Extent().End {
					t.Errorf("%s: the %T %q lies outside its %T", sql, child, tree.Text(child), parent)
				}
			}
		}
	}
}
