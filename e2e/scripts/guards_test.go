package scripts

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

func TestDryRun(t *testing.T) {
	eachSite(t, nil, func(t *testing.T, s site) {
		try := func(script string) harness.Reply {
			return s.Call(t, "transaction", args{"script": script, "dryRun": true})
		}
		contains(t, try(first).JSON("steps.0.changes"), `"insert"`)
		reply := try(s.setting() + "BEGIN;" + first + "COMMIT;" + inserts(2, 3) + "COMMIT;")
		contains(t, reply.Text, `"success":true,"committed":false`, `"dryRun":true`, `"affectedRows":3`)

		refused := map[string][]string{
			pg:     {"VACUUM", "PREPARE p AS SELECT setval('s', 1); EXECUTE p"},
			sqlite: {"VACUUM"},
			mysql: {"CREATE TABLE u (n int)", "LOCK TABLES t WRITE", "SET autocommit = 1",
				"SET @a = 1, GLOBAL no_such_setting = 1"},
		}
		for _, statement := range append(refused[s.engine], "ROLLBACK; SELECT 1") {
			contains(t, try(s.setting()+first+statement).Text, `"code":"refused"`, `"line":2`, "dry run")
		}
		s.holds(t, "")
	}, pg, mysql, sqlite)
}

func TestRowLimit(t *testing.T) {
	eachSite(t, env{"MAX_AFFECTED_ROWS": "2"}, func(t *testing.T, s site) {
		s.fail(t, "unexpected_row_count", "3", inserts(1, 3))
		s.fail(t, "unexpected_row_count", "3", s.setting()+inserts(1, 3)).Want(t, "rolledBack", "true")
		s.holds(t, "")
		s.fail(t, "unexpected_row_count", "4", inserts(1, 2)+"COMMIT;\n"+inserts(3, 3))
		s.holds(t, "1 2")
		if s.engine == pg {
			s.fail(t, "unexpected_row_count", "1", "COPY t FROM stdin;\n1\n2\n3\n\\.")
			s.fail(t, "refused", "1", "PREPARE p AS DELETE FROM t; EXECUTE p")
			s.fail(t, "refused", "2", "SET search_path = other;\nDELETE FROM t")
			s.holds(t, "")
		}
		s.Exec(t, "CREATE TABLE child (n int, FOREIGN KEY (n) REFERENCES t (n) ON DELETE CASCADE)")
		s.fail(t, "refused", "2", s.setting()+"\nDELETE FROM t WHERE n = 1")
	}, pg, mariadb, sqlite)
}

func TestUndoRequired(t *testing.T) {
	eachSite(t, env{"UNDO": "required"}, func(t *testing.T, s site) {
		contains(t, s.fail(t, "refused", "", first+"COMMIT;"+inserts(2, 2)).Text, "UNDO is required")
		contains(t, s.run(t, first).Text, "undoId")
		s.holds(t, "1")
	}, sqlite)
}

func TestConfirmation(t *testing.T) {
	eachSite(t, nil, func(t *testing.T, s site) {
		for _, revision := range []string{"2025-11-25", "2026-07-28"} {
			var asked string
			var answer func() string
			s = open(t, s.Database, harness.Options{
				Env: env{"CONFIRM_WRITES": "destructive"}, Protocol: revision,
				Client: &mcp.ClientOptions{ElicitationHandler: func(_ context.Context,
					request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
					asked = request.Params.Message
					return &mcp.ElicitResult{Action: answer()}, nil
				}},
			})
			s.run(t, s.setting()+first)
			script := s.setting() + inserts(2, 40) + "DELETE FROM t WHERE n > 1;\n"
			file := s.save(t, script+inserts(50, 50))

			answer = func() string { return "decline" }
			s.Fail(t, "refused", "transaction", file)
			contains(t, asked, "script of 42 statements", "line 40 updates or deletes", "    DELETE FROM t WHERE n > 1")

			answer = func() string { s.save(t, script+inserts(51, 51)); return "accept" }
			s.Call(t, "transaction", file).Want(t, "success", "false")

			answer = func() string { return "accept" }
			s.OK(t, "transaction", file)
			s.holds(t, "1 51")
		}
	}, sqlite)
}

func TestAudit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "audit.log")
	eachSite(t, env{"AUDIT_LOG": path}, func(t *testing.T, s site) {
		s.OK(t, "transaction", s.save(t, s.setting()+first))
		s.fail(t, "refused", "2", "ALTER ROLE nobody PASSWORD 'hunter2';\n\\! true")
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		contains(t, string(text), `m.sql`, "SHA-256", "SET work_mem", "INSERT INTO t", `"rows":1`, "ALTER ROLE",
			`"verdict":"refused"`)
		if bytes.Contains(text, []byte("hunter2")) {
			t.Errorf("the log has a password: %s", text)
		}
	}, pg)
}
