package dialect_test

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestSplit(t *testing.T) {
	enginetest.RunSplit(t, dialect.New(), []enginetest.SplitCase{
		{
			Script: "CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END\n;\nEND;",
			Want: []string{
				"1: CREATE TRIGGER t AFTER INSERT ON a BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; END",
				"3: END",
			},
		},
		{
			Script: ".bail on\nSELECT [a;b];\n.shell ls",
			Want:   []string{"2: SELECT [a;b]", "3! .shell is a command"},
		},
		{
			Script: "SELECT 1;\n.quit\nSELECT 2;",
			Want:   []string{"1: SELECT 1"},
		},
	})
}
