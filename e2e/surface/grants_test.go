package surface

import (
	"fmt"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/engine-mysql/mysqltest"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/postgrestest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

// servePartialReader serves an account that may read two columns of staff, and may only add to ledger.
func servePartialReader(t *testing.T, db *testdb.Database) *harness.Client {
	t.Helper()
	db.Exec(t, "CREATE TABLE staff (id int, name varchar(9), pay int); INSERT INTO staff VALUES (1, 'Ann', 70)",
		"CREATE TABLE ledger (amount int)")
	reader, revoke := mysqltest.Reader, "REVOKE ALL PRIVILEGES, GRANT OPTION FROM %[1]s"
	if family(db) == harness.PostgreSQL {
		reader, revoke = postgrestest.Reader, "REVOKE ALL ON staff, ledger FROM %[1]s"
	}
	account := reader(t, db)
	db.Exec(t, fmt.Sprintf(revoke+"; GRANT SELECT (id, name) ON staff TO %[1]s; GRANT INSERT ON ledger TO %[1]s",
		account.User))
	return serve(t, db, env{"DB_URL": testdb.URL(account)})
}

func TestGrantedColumnsAreSampledAndNamed(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		client := servePartialReader(t, db)
		client.OK(t, "describe_table", args{"table": "staff"}).Want(t, "sample", `[{"id":1,"name":"Ann"}]`)
		for _, sql := range []string{"SELECT * FROM staff", "SELECT s.pay FROM staff s"} {
			contains(t, client.Fail(t, "sql_error", "query", args{"sql": sql}).String("hint"), ": id, name.")
		}
	}, harness.PostgreSQL, harness.MySQL, harness.MariaDB)
}

func TestWhatIsDeniedIsMarked(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		client := servePartialReader(t, db)
		wantList(t, client.OK(t, "list_tables", nil).Pluck("tables", "denied"), "true", "")
		contains(t, client.OK(t, "schema", nil).Text, "denied): amount integer?", "pay integer? DENIED")
		client.OK(t, "search_schema", args{"keyword": "pay"}).Want(t, "matches.0.denied", "true")
		wantList(t, client.OK(t, "describe_table", args{"table": "staff"}).Pluck("columns", "denied"), "", "", "true")

		ledger := client.OK(t, "describe_table", args{"table": "ledger"})
		ledger.Want(t, "denied", "true")
		contains(t, ledger.String("sampleError"), "no column")
		denied := client.Fail(t, "sql_error", "query", args{"sql": "TABLE ledger"})
		contains(t, denied.String("hint"), "no column of ledger")
	}, harness.PostgreSQL)
}

func TestInvalidIndexIsShownAndNotTrusted(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE codes (code int); INSERT INTO codes VALUES (1), (1)")
		client := serve(t, db, env{"PERMISSION_MODE": "full"})
		client.Fail(t, "sql_error", "execute", args{"sql": "CREATE UNIQUE INDEX CONCURRENTLY one_code ON codes (code)"})
		wantFields(t, client.OK(t, "describe_table", args{"table": "codes"}), map[string]string{
			"indexes.0.name": `"one_code"`, "indexes.0.invalid": "true", "columns.0.key": `""`,
		})
		lacks(t, client.OK(t, "schema", nil).Text, "UNIQUE")
	}, harness.PostgreSQL)
}

func TestSchemaMarksMaskedColumns(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE people (city text, email text); CREATE TABLE vendors (email text)",
			"CREATE VIEW contacts AS SELECT email AS address FROM people")
		lines := serve(t, db, env{"MASK_COLUMNS": "people.email"}).OK(t, "schema", nil).Pluck("overview", "")
		contains(t, lines[0], "MASKED")
		contains(t, lines[1], "city text?, email text? MASKED")
		lacks(t, lines[2], "MASKED")
	}, harness.PostgreSQL, harness.MySQL)
}
