package surface

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

func TestReadOnlyStringLowersTheMode(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE kept (n int); INSERT INTO kept VALUES (1)")
		client := serve(t, db, env{"DB_URL": db.URL() + "?_query_only=1", "PERMISSION_MODE": "full"})
		status := client.OK(t, "connection_status", nil)
		status.Want(t, "permissionMode", `"readonly"`)
		contains(t, status.String("warning"), "connection string")
		remove := args{"sql": "DELETE FROM kept"}
		contains(t, client.Fail(t, "refused", "execute", remove).String("hint"), "connection string")

		// The model gets no more by naming the same file in its own words.
		client.OK(t, "connect", args{"url": "file:" + db.URL() + "?mode=rwc"}).Want(t, "permissionMode", `"readonly"`)
		client.Fail(t, "refused", "execute", remove)

		// Where no other database can be connected to, nothing is left for execute to do.
		fixed := serve(t, db, env{"DB_URL": db.URL() + "?mode=ro", "ALLOW_CONNECT": "false"})
		listed, err := fixed.Session.ListTools(t.Context(), nil)
		must(t, err)
		for _, tool := range listed.Tools {
			lacks(t, tool.Name, "execute", "transaction")
		}

		serve(t, db, env{"READONLY": "true"}).Fail(t, "refused", "execute", remove)
		wantList(t, db.Rows(t, "SELECT n FROM kept")[0], "1")
	}, harness.SQLite)
}
