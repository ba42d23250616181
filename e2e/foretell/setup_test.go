package foretell

import (
	"context"
	"database/sql"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

type args = harness.Args

const (
	pg      = harness.PostgreSQL
	mysql   = harness.MySQL
	mariadb = harness.MariaDB
	sqlite  = harness.SQLite
	unknown = "unknown"
)

type finding struct{ Code, Severity, Summary, Advice string }

type step struct {
	Line              int
	Table, Lock, Work string
	Rows              *int64
	Fails             *bool
	Findings          []finding
}

// finding returns the one of that code, or a zero one.
func (s step) finding(code string) finding {
	if at := slices.IndexFunc(s.Findings, func(f finding) bool { return f.Code == code }); at >= 0 {
		return s.Findings[at]
	}
	return finding{}
}

func (s step) alarming() bool {
	return slices.ContainsFunc(s.Findings, func(f finding) bool { return f.Severity != "info" })
}

func read(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func lines(t *testing.T, name string) []string {
	t.Helper()
	return slices.DeleteFunc(strings.Split(read(t, name), "\n"), func(line string) bool {
		return line == "" || strings.HasPrefix(line, "#")
	})
}

// start runs the server in readonly mode, unless env says otherwise.
func start(t *testing.T, db *testdb.Database, env harness.Env) *harness.Client {
	all := harness.Env{"DB_URL": db.URL(), "PERMISSION_MODE": "readonly"}
	maps.Copy(all, env)
	return harness.Start(t, harness.Options{Env: all})
}

func explain(t *testing.T, client *harness.Client, given args) (steps []step) {
	t.Helper()
	client.OK(t, "explain", given).Decode(t, "steps", &steps)
	return steps
}

// stock loads the tables that ddl.jsonl changes. SQLite gets some of the same names.
func stock(t *testing.T, db *testdb.Database) {
	files := map[string]string{pg: "ddl-postgresql.sql", mysql: "ddl-mysql.sql", mariadb: "ddl-mysql.sql",
		sqlite: "wide-sqlite.sql"}
	db.Exec(t, read(t, files[db.Config.Type]))
}

// A session is one connection of the plain driver.
type session struct {
	*testing.T
	conn *sql.Conn
}

func open(t *testing.T, db *testdb.Database) session {
	t.Helper()
	conn, err := db.DB.Conn(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return session{t, conn}
}

func (s session) try(sql string) error {
	_, err := s.conn.ExecContext(context.Background(), sql)
	return err
}

func (s session) run(statements ...string) {
	s.Helper()
	for _, sql := range statements {
		if err := s.try(sql); err != nil {
			s.Fatalf("%s: %v", sql, err)
		}
	}
}

// value returns nothing for NULL.
func (s session) value(query string, params ...any) string {
	s.Helper()
	var value sql.NullString
	if err := s.conn.QueryRowContext(context.Background(), query, params...).Scan(&value); err != nil {
		s.Fatalf("%s: %v", query, err)
	}
	return value.String
}
