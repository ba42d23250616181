package surface

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

func TestTemporaryTableIsSaidToEnd(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		client := serve(t, db, env{"PERMISSION_MODE": "full"})
		made := client.OK(t, "execute", args{"sql": "create /* scratch */ temporary table scratch (n int)"})
		contains(t, made.String("warning"), "ends with the call")
		client.Fail(t, "sql_error", "query", args{"sql": "SELECT n FROM scratch"})

		steps := []string{"CREATE TEMPORARY TABLE scratch (n int)", "INSERT INTO scratch VALUES (7)", "SELECT n FROM scratch"}
		client.OK(t, "transaction", args{"sqls": steps}).Want(t, "steps.2.rows", `[{"n":7}]`)
		client.OK(t, "execute", args{"sql": "CREATE TABLE temp (temporary int)"}).Want(t, "warning", "")
	})
}
