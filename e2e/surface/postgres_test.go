package surface

import (
	"fmt"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

// withOption adds one encoded option to a URL.
func withOption(url, option string) string {
	if strings.Contains(url, "?") {
		return url + "&" + option
	}
	return url + "?" + option
}

func TestPostgreSQLStringIsObeyed(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, `CREATE TABLE kept AS SELECT generate_series(1, 3) n; ALTER TABLE kept ENABLE ROW LEVEL SECURITY;
			CREATE POLICY one ON kept USING (n = 1); GRANT SELECT ON kept TO pg_monitor`)
		address := testdb.Address(db.Config)
		url := strings.Replace(db.URL(), address, address+","+address, 1)
		url = withOption(url, "target_session_attrs=prefer-standby")
		url = withOption(url, "options=-c%20default_transaction_read_only%3Don%20-c%20role%3Dpg_monitor")
		client := serve(t, db, env{"DB_URL": url, "PERMISSION_MODE": "full"})
		client.OK(t, "connection_status", nil).Want(t, "permissionMode", `"readonly"`)
		client.OK(t, "query", args{"sql": "TABLE kept"}).Want(t, "rows", `[{"n":1}]`)
		client.Fail(t, "refused", "execute", args{"sql": "DELETE FROM kept"})

		own := withOption(db.URL(), "options=-c%20default_transaction_read_only%3Doff")
		client.OK(t, "connect", args{"url": own}).Want(t, "permissionMode", `"readonly"`)
	}, harness.PostgreSQL)
}

func TestPostgreSQLRepliesAreWhole(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE t AS SELECT 1 id FROM generate_series(1, 2)")
		client := serve(t, db, env{"PERMISSION_MODE": "full"})
		client.OK(t, "execute", args{"sql": "DO $$ BEGIN RAISE NOTICE 'checked 5'; END $$"}).
			Want(t, "notices", `["checked 5"]`)
		client.OK(t, "query", args{"sql": "SELECT count(*) n FROM t WHERE id = ANY($1)", "params": [][]int{{1, 2}}}).
			Want(t, "rows", `[{"n":2}]`)

		failed := client.Fail(t, "sql_error", "execute", args{"sql": "CREATE UNIQUE INDEX CONCURRENTLY once ON t (id)"})
		contains(t, failed.String("hint"), "invalid index", "DROP INDEX CONCURRENTLY once")
		client.OK(t, "describe_table", args{"table": "t"}).Want(t, "indexes.0.invalid", "true")
		advice := client.OK(t, "diagnose", args{"topic": "indexes"}).Text
		contains(t, advice, "DROP INDEX CONCURRENTLY once", "duplicate")
		lacks(t, advice, "REINDEX")

		const open = "SELECT * FROM t WHERE id = $1"
		contains(t, client.OK(t, "explain", args{"sql": open}).Text, "id = $1")
		client.Fail(t, "invalid_argument", "explain", args{"sql": open, "analyze": true})

		// A second run would sleep until the timeout.
		killed := make(chan error, 1)
		go func() {
			_, err := db.DB.Exec(fmt.Sprintf(`DO $$ BEGIN FOR i IN 1..3000 LOOP
				PERFORM pg_stat_clear_snapshot(), pg_sleep(0.02);
				PERFORM pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '%s' AND query = 'SELECT pg_sleep(600)';
				EXIT WHEN FOUND; END LOOP; END $$`, db.Config.Database))
			killed <- err
		}()
		client.Fail(t, "connection_failed", "query", args{"sql": "SELECT pg_sleep(600)"})
		must(t, <-killed)
	}, harness.PostgreSQL)
}
