package dialect_test

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestSplit(t *testing.T) {
	enginetest.RunSplit(t, dialect.New(true), []enginetest.SplitCase{
		{
			Script: "-- a;\n/* b; /* c */ */ SELECT ';';; SELECT 2 -- d;\n;\nSELECT \";\"",
			Want:   []string{"2: SELECT ';'", "2: SELECT 2 -- d;", "4: SELECT \";\""},
		},
		{
			Script: "DO $a$ BEGIN; $$ END $a$;\nSELECT E'\\';'\n'\\';';",
			Want:   []string{"1: DO $a$ BEGIN; $$ END $a$", "2: SELECT E'\\';'\n'\\';'"},
		},
		{
			Script: "CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END; END;",
			Want: []string{
				"1: CREATE FUNCTION f() BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END",
				"1: END",
			},
		},
		{
			Script: "CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2);\nBEGIN;",
			Want:   []string{"1: CREATE RULE r AS ON INSERT TO t DO (SELECT 1; SELECT 2)", "2: BEGIN"},
		},
		{
			Script: "\\restrict k\nCOPY s.t (a) FROM stdin;\n';\n\\.x\n\\.\nSELECT 1;\n\\unrestrict k",
			Want:   []string{"2: COPY s.t (a) FROM stdin <- ';\n\\.x\n", "6: SELECT 1"},
		},
		{
			Script: "COPY t FROM stdin;\r\n1\r\n\\.\r\nSELECT 1",
			Want:   []string{"1: COPY t FROM stdin <- 1\r\n", "4: SELECT 1"},
		},
		{
			Script: "\nCOPY t FROM stdin;\n1\n",
			Want:   []string{"2: COPY t FROM stdin <- 1\n", "2! The script ends before"},
		},
		{
			Script: "SELECT 1;\n\\! ls",
			Want:   []string{"1: SELECT 1", "2! \\! is a command"},
		},
		{
			Script: "\\echo a \\i b",
			Want:   []string{"1! \\i is a command"},
		},
		{
			Script: "SELECT\n1 \\gexec",
			Want:   []string{"2! \\gexec is a command"},
		},
		{
			Script: "\nSELECT 1,\n'a;",
			Want:   []string{"3! Found an unterminated string at line 3, column 1."},
		},
		{
			Script: "-- +goose Up\nSELECT '\n-- +goose Down\n'\n-- +goose Down\nDROP ';",
			Want:   []string{"2: SELECT '\n-- +goose Down\n'"},
		},
		{
			Script: "-- migrate:down\nDROP TABLE t;\n-- migrate:up\nSELECT 1;",
			Want:   []string{"4: SELECT 1"},
		},
	})
}
