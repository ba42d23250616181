package scripts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

const first = "INSERT INTO t VALUES (1);\n"

func TestNothingRunsUnlessAllIsAllowed(t *testing.T) {
	eachSite(t, env{"PERMISSION_MODE": "readwrite"}, func(t *testing.T, s site) {
		refused := []string{"DROP TABLE t;", s.setting(), `\! true`, "CREATE TEMPORARY TABLE u (n int);"}
		switch s.engine {
		case pg:
			refused = append(refused, "SET standard_conforming_strings = off;", `\c other`, `\i other.sql`,
				"COPY pg_class FROM stdin;\n\\.", "COPY t FROM stdin WHERE n > 0;\n\\.", "PREPARE TRANSACTION 'x';",
				"INSERT INTO t VALUES (length(set_config('role', 'x', false)));", "SET transaction_timeout = 0;")
		case sqlite:
			refused = append(refused, ".read other.sql", "ATTACH ':memory:' AS other;")
		default:
			refused = append(refused, "SET sql_mode = 'NO_BACKSLASH_ESCAPES';", "SET autocommit = 0, sql_mode = '';",
				"SET NAMES gbk;", "/*!40101 DROP TABLE t */;", "source other.sql", "SET autocommit "+
					"= 1;", "LOCK TABLES t WRITE;",
				"INSERT INTO t VALUES (2) /*!99999 , (SLEEP(@a := 1)) */;", "COMMIT /*!40101 AND CHAIN */;")
			s.fail(t, "refused", "3", "DELIMITER //\n"+first+"DROP TABLE t//")
		}
		for _, statement := range refused {
			reply := s.fail(t, "refused", "2", first+statement)
			reply.Want(t, "remains", `"No statement was run."`)
		}
		contains(t, s.fail(t, "refused", "3", first+"INSERT INTO t\n VALUES ('a);").Text, "at line 3, column 10")
		s.fail(t, "invalid_argument", "2", first+"BEGIN;\nINSERT INTO t VALUES (2);")
		s.Fail(t, "invalid_argument", "transaction", args{"script": "-- nothing"})
		s.holds(t, "")

		s.run(t, "BEGIN;\n"+first+"SAVEPOINT s; DELETE FROM t; ROLLBACK TO s; COMMIT; INSERT INTO t VALUES (2)").Want(t,
			"affectedRows", "2")
		s.holds(t, "1 2")
		if s.engine == pg {
			s.run(t, "COPY t (n) FROM stdin;\n3\n4\n\\.\n").Want(t, "affectedRows", "2")
			s.holds(t, "3 4")
		}
	})
}

func TestTextIsCheckedAsTheSessionWillReadIt(t *testing.T) {
	eachSite(t, nil, func(t *testing.T, s site) {
		// With backslash escapes this is one statement. Without them, a refused one follows.
		const twoWays = "\nSELECT 'a\\'; COMMIT AND CHAIN; -- ';"
		escapes, plain := "SET sql_mode = '';", "/*!40101 SET @m = 'no_backslash_escapes' */; SET "+
			"SESSION sql_mode = @m;"
		unforeseen := []string{"SET sql_mode = LOWER('x');", "SET NAMES gbk;"}
		hidden := "PREPARE p FROM 'SET sql_mode = ''ANSI'''; EXECUTE p;"
		if s.engine == pg {
			escapes, plain = "SET standard_conforming_strings TO off;", "SET "+
				"standard_conforming_strings = 0; RESET ALL;"
			unforeseen = []string{"SELECT set_config('standard_conforming_strings', lower('OFF'), false);",
				"SET client_encoding = 'SJIS';"}
			hidden = "DO $$ BEGIN SET standard_conforming_strings = off; END $$;"
		}
		s.run(t, escapes+twoWays).Want(t, "stepCount", "2")
		s.fail(t, "refused", "2", plain+twoWays)
		for _, statement := range unforeseen {
			s.fail(t, "refused", "2", first+statement).Want(t, "remains", `"No statement was run."`)
		}
		contains(t, s.fail(t, "refused", "2", hidden+"\n"+first).Text, "now reads text with")
		s.holds(t, "")
	}, pg, mysql, mariadb)
}

func TestTheSessionEndsWithTheScript(t *testing.T) {
	eachSite(t, nil, func(t *testing.T, s site) {
		read := map[string]string{pg: "SELECT current_setting('work_mem')",
			sqlite: "SELECT * FROM pragma_cache_size"}[s.engine]
		if read == "" {
			read = "SELECT @v"
		}
		script := s.setting() + "CREATE TEMPORARY TABLE scratch (n int); COMMIT; SELECT * FROM scratch; " + read
		for _, ending := range []string{"", "; SELECT * FROM missing"} {
			reply := s.Call(t, "transaction", args{"script": script + ending})
			if ending == "" {
				contains(t, reply.JSON("steps.4.rows"), "777")
			}
			if rows := s.OK(t, "query", args{"sql": read}).JSON("rows"); strings.Contains(rows, "777") {
				t.Errorf("a later call sees %s", rows)
			}
			s.Fail(t, "sql_error", "query", args{"sql": "SELECT * FROM scratch"})
		}
	})
}

func TestMasksAndHiddenTables(t *testing.T) {
	eachSite(t, env{"PERMISSION_MODE": "readwrite", "MASK_COLUMNS": "people.email", "HIDE_TABLES": "secrets"},
		func(t *testing.T, s site) {
			s.Exec(t, "CREATE TABLE people (email varchar(40))", "INSERT INTO people VALUES ('ann@example.com')",
				"CREATE TABLE secrets (n int)")
			for _, script := range []string{"SELECT email FROM people",
				"BEGIN; " + first + "COMMIT; SELECT email FROM people"} {
				if reply := s.run(t, script); strings.Contains(reply.Text, "ann@") ||
					!strings.Contains(reply.Text, `"rows"`) {
					t.Errorf("got %s", reply.Text)
				}
			}
			refused := []string{s.setting(), "INSERT INTO secrets VALUES (1)",
				"INSERT INTO t SELECT length(email) FROM people"}
			if s.engine == pg {
				refused = append(refused, "COPY secrets FROM stdin;\n1\n\\.")
				s.run(t, "COPY t FROM stdin;\n2\n\\.")
				s.Exec(t, "DELETE FROM t WHERE n = 2")
			}
			for _, statement := range refused {
				s.Call(t, "transaction", args{"script": "COMMIT;\n" + statement}).Want(t, "line", "2")
			}
			s.holds(t, "1")
		}, pg, mariadb, sqlite)
}

func TestFileArguments(t *testing.T) {
	eachSite(t, nil, func(t *testing.T, s site) {
		outside := filepath.Join(t.TempDir(), "outside.sql")
		if err := os.WriteFile(outside, []byte("\ufeff"+first), 0o600); err != nil {
			t.Fatal(err)
		}
		s.Fail(t, "refused", "transaction", args{"file": outside})
		s.Fail(t, "not_found", "transaction", args{"file": "none.sql"})
		s.Fail(t, "invalid_argument", "transaction", args{"file": "m.sql", "script": first})
		s.Fail(t, "invalid_argument", "transaction", args{"sqls": []string{first}, "script": first})
		s.holds(t, "")

		call := func(stdin string, words ...string) harness.Output {
			return harness.Run(t, harness.Options{Args: append([]string{"call", s.URL()}, words...)}, stdin)
		}
		contains(t, call("", "transaction", "script=@"+outside).Stdout, `"affectedRows":1`)
		contains(t, call("SELECT ? AS a, ? AS b", "query", "sql=@-", "params=@ann", `params=\@a.b`).Stdout,
			`{"a":"@ann","b":"@a.b"}`)
		contains(t, call("", "transaction", "script=@none.sql").Stderr, "none.sql")
		contains(t, call("", "transaction", "file="+outside).Stdout, "IMPORT_DIR is not set")
		s.holds(t, "1")
	}, sqlite)
}
