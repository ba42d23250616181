package scripts

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

type (
	args = harness.Args
	env  = harness.Env
)

const (
	pg      = harness.PostgreSQL
	mysql   = harness.MySQL
	mariadb = harness.MariaDB
	sqlite  = harness.SQLite
)

// A site is a database with a server on it, in full mode and with one session unless the test says otherwise.
type site struct {
	*testdb.Database
	*harness.Client
	engine, folder string
}

func open(t *testing.T, db *testdb.Database, options harness.Options) site {
	s := site{Database: db, engine: db.Config.Type, folder: t.TempDir()}
	all := env{"DB_URL": db.URL(), "PERMISSION_MODE": "full", "IMPORT_DIR": s.folder, "MAX_POOL_SIZE": "1"}
	maps.Copy(all, options.Env)
	options.Env = all
	s.Client = harness.Start(t, options)
	return s
}

// eachSite gives test an empty table t (n).
func eachSite(t *testing.T, settings env, test func(*testing.T, site), engines ...string) {
	t.Parallel()
	harness.EachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE t (n int PRIMARY KEY)")
		test(t, open(t, db, harness.Options{Env: settings}))
	}, engines...)
}

// save writes a file in the import folder, and returns the arguments that run it.
func (s site) save(t *testing.T, content string) args {
	if err := os.WriteFile(filepath.Join(s.folder, "m.sql"), []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return args{"file": "m.sql"}
}

func (s site) run(t *testing.T, script string) harness.Reply {
	t.Helper()
	return s.OK(t, "transaction", args{"script": script})
}

func (s site) fail(t *testing.T, code, line, script string) harness.Reply {
	t.Helper()
	reply := s.Fail(t, code, "transaction", args{"script": script})
	reply.Want(t, "line", line)
	return reply
}

// holds checks the numbers in t, and empties it.
func (s site) holds(t *testing.T, want string) {
	t.Helper()
	var got []string
	for _, row := range s.Rows(t, "SELECT n FROM t ORDER BY n") {
		got = append(got, row[0])
	}
	if strings.Join(got, " ") != want {
		t.Errorf("t holds %q, want %q", got, want)
	}
	s.Exec(t, "DELETE FROM t")
}

// setting returns a statement that changes the session.
func (s site) setting() string {
	switch s.engine {
	case pg:
		return "SET work_mem = 777;"
	case sqlite:
		return "PRAGMA cache_size = 777;"
	default:
		return "SET @v = 777;"
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from %.2000s", part, text)
		}
	}
}
