package dialect_test

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-mssql/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestSplit(t *testing.T) {
	enginetest.RunSplit(t, dialect.New(), []enginetest.SplitCase{
		{
			Script: "SET NOCOUNT ON\nINSERT t VALUES (1)\nINSERT t SELECT 2;\n go \nUPDATE t SET a = '\nGO\n'",
			Want: []string{
				"1: SET NOCOUNT ON",
				"2: INSERT t VALUES (1)",
				"3: INSERT t SELECT 2",
				"5: UPDATE t SET a = '\nGO\n'",
			},
		},
		{
			Script: "CREATE PROC p AS DECLARE @a int; SELECT 1;\nGO\nEXEC p",
			Want:   []string{"1: CREATE PROC p AS DECLARE @a int; SELECT 1;", "3: EXEC p"},
		},
		{
			Script: "BEGIN TRAN;\nDECLARE @a int;\nSET @a = 1;\nGO\nCOMMIT",
			Want:   []string{"1: BEGIN TRAN", "2: BEGIN DECLARE @a int;\nSET @a = 1;\n\nEND", "5: COMMIT"},
		},
		{
			Script: "DELETE a DELETE b IF @@rowcount = 0 PRINT 'x'",
			Want:   []string{"1: DELETE a", "1: BEGIN DELETE b IF @@rowcount = 0 PRINT 'x'\nEND"},
		},
		{
			Script: "IF a = 1 BEGIN DROP TABLE t; END ELSE DROP TABLE u; SELECT 1",
			Want:   []string{"1: IF a = 1 BEGIN DROP TABLE t; END ELSE DROP TABLE u;", "1: SELECT 1"},
		},
		{
			Script: "SELECT 1\nGO 5",
			Want:   []string{"1: SELECT 1", "2! GO with a count"},
		},
		{
			Script: ":r other.sql",
			Want:   []string{"1! :r is a command"},
		},
	})
}
