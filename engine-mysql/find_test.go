package mysql_test

import (
	"fmt"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/mysqltest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func foundColumns(t *testing.T, conn engine.Conn, table string) (names []string) {
	t.Helper()
	found, err := conn.(engine.TableFinder).FindTable(t.Context(), engine.Name{Name: table})
	must(t, err)
	for _, table := range found.Tables {
		for _, column := range table.Columns {
			names = append(names, column.Name)
		}
	}
	return names
}

func TestFindTableFollowsGrants(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		db.Exec(t, "CREATE TABLE part (a int, b int)")
		cfg := mysqltest.Reader(t, db.Database)
		// Any privilege on the whole table lets the account see its definition, which no grant changes.
		db.Exec(t, fmt.Sprintf("REVOKE SELECT ON %[1]s.* FROM %[2]s; GRANT DELETE, SELECT (a) ON part TO %[2]s",
			cfg.Database, cfg.User))
		conn := connect(t, cfg)
		equal(t, "before", foundColumns(t, conn, "part"), []string{"a"})
		db.Exec(t, "GRANT SELECT (b) ON part TO "+cfg.User)
		equal(t, "after", foundColumns(t, conn, "part"), []string{"a", "b"})
		equal(t, "no table", foundColumns(t, conn, "absent"), nil)
	})
}

func TestFindTableHoldsNoLockAndStartsNoTransaction(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		db.Exec(t, "CREATE TABLE t (a int); CREATE VIEW v AS SELECT a FROM t")
		conn := connect(t, db.Config)
		for range 2 {
			read(t, conn, "SELECT 1")
			equal(t, "the table", foundColumns(t, conn, "t"), []string{"a"})
			equal(t, "the view", foundColumns(t, conn, "v"), []string{"a"})
		}
		db.Exec(t, "SET lock_wait_timeout = 5; ALTER TABLE t ADD b int; DROP VIEW v")
		// A transaction that was still open would be a read-only one.
		begin(t, conn, "INSERT INTO t VALUES (1, 2)")
	})
}

func TestColumnsVersionIsEmptyWithoutSightOfOtherSessions(t *testing.T) {
	eachFlavor(t, func(t *testing.T, db database) {
		version, err := connect(t, mysqltest.Reader(t, db.Database)).(engine.TableFinder).ColumnsVersion(t.Context())
		must(t, err)
		equal(t, "the version", version, "")
	})
}
