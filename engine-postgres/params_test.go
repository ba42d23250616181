package postgres_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/postgrestest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// params reads a JSON array as the core does.
func params(t *testing.T, list string) []engine.Value {
	t.Helper()
	var items []json.RawMessage
	must(t, json.Unmarshal([]byte(list), &items))
	values := make([]engine.Value, len(items))
	for i, item := range items {
		values[i] = engine.Value{Kind: engine.Int, Bytes: item}
		switch {
		case item[0] == '"':
			var text string
			must(t, json.Unmarshal(item, &text))
			values[i] = engine.TextValue(text)
		case item[0] == '[', item[0] == '{':
			values[i].Kind = engine.JSON
		case item[0] == 't':
			values[i].Kind = engine.Bool
		case strings.Contains(string(item), "."):
			values[i].Kind = engine.Float
		}
	}
	return values
}

func TestParametersTakeTheTypeThatTheyMeet(t *testing.T) {
	t.Parallel()
	db := postgrestest.NewDatabase(t)
	db.Exec(t, `CREATE TYPE mood AS ENUM ('a "b"'); CREATE DOMAIN blob AS bytea; CREATE DOMAIN counts AS int[];
		CREATE DOMAIN doc AS jsonb; CREATE TYPE pair AS (a int, b text)`)
	conn := connect(t, db.Config)
	for i, c := range []struct{ kind, shown, literal string }{
		{"bytea", `"0x00ff"`, `\x00ff`}, {"bytea", `"0x"`, ``}, {"bytea", `"0xzz"`, `0xzz`}, {"blob", `"0x01"`, `\x01`},
		{"text", `"0x00ff"`, `0x00ff`}, {"text", `[1, 2]`, `[1, 2]`}, {"text", `"[1]"`, `[1]`},
		{"int[]", `[[1,2],[3,null]]`, `{{1,2},{3,NULL}}`}, {"int[]", `[]`, `{}`}, {"int[]", `"[1,2]"`, `{1,2}`},
		{"int[]", `"{1,2}"`, `{1,2}`}, {"int8[]", `["9007199254740993"]`, `{9007199254740993}`},
		{"text[]", `["NULL","0x00","a\\\"",""]`, `{"NULL",0x00,"a\\\"",""}`}, {"bytea[]", `["0x00"]`, `{"\\x00"}`},
		{"mood[]", `["a \"b\""]`, `{"a \"b\""}`}, {"counts[]", `[[1,2],[]]`, `{"{1,2}","{}"}`},
		{"jsonb[]", `[[1],"a",{"b":1.10}]`, `{"[1]","\"a\"","{\"b\":1.10}"}`},
		{"jsonb", `[1,2]`, `[1,2]`}, {"jsonb", `5`, `5`}, {"jsonb", `1.5`, `1.5`}, {"jsonb", `true`, `true`},
		{"jsonb", `"a <b>"`, `"a <b>"`}, {"jsonb", `"{\"a\":1}"`, `{"a":1}`}, {"doc", `7`, `7`},
		{"real", `0.1`, `0.1`}, {"float8", `0.1`, `0.1`}, {"numeric", `19.99`, `19.99`}, {"pair", `"(1,x)"`, `(1,x)`},
		{"timestamptz", `"2025-05-05T09:00:00Z"`, `2025-05-05 18:00+09`}, {"int4range", `"[1,5)"`, `[1,4]`},
	} {
		table, name := fmt.Sprint("t", i), c.kind+" "+c.shown
		db.Exec(t, fmt.Sprintf("CREATE TABLE %[1]s (n int, v %[2]s); INSERT INTO %[1]s VALUES (0, '%[3]s')",
			table, c.kind, c.literal))
		bind := func(stmt engine.Statement) engine.Statement {
			stmt.Params, stmt.ParamTypes = params(t, "[1,"+c.shown+"]"), []string{"integer", c.kind}
			return stmt
		}
		insert := "INSERT INTO " + table + " VALUES ($1, $2)"
		_, err := write(t, conn, bind(statement(engine.KindWrite, insert)), bind(statement(engine.KindWrite, insert)))
		must(t, err)
		_, err = conn.Exec(t.Context(), bind(admin(insert)), nil)
		must(t, err)
		equal(t, name, db.Value(t, "SELECT count(*) || ':' || count(DISTINCT v::text) FROM "+table), "4:1")
		lookup := bind(statement(engine.KindRead, "SELECT count(*) FROM "+table+" WHERE n <= $1 AND v = $2"))
		got, err := read(t, conn, lookup)
		must(t, err)
		equal(t, "found by "+name, got, "4")
		_, err = conn.(engine.Explainer).Explain(t.Context(), lookup, false, discard)
		must(t, err)
	}
	equal(t, "beside markers with no type",
		query(t, conn, "SELECT $1 + $2, 2 = ANY($3), $4", params(t, `[1, 0.1, [1,2], "0x00"]`)...), "'1.1'|true|'0x00'")

	broken := statement(engine.KindWrite, "INSERT INTO t17 VALUES (1, $1)")
	broken.Params = params(t, `["{\"a\":"]`)
	_, err := write(t, conn, broken)
	failsWith(t, err, engine.CodeSQL, "json")
}

func TestAStatementThatFailsWhileRunningIsNotBoundAgain(t *testing.T) {
	t.Parallel()
	db := postgrestest.NewDatabase(t)
	db.Exec(t, `CREATE FUNCTION fail(v text) RETURNS int LANGUAGE plpgsql
		AS $$BEGIN RAISE NOTICE 'ran'; RETURN v::int; END$$`)
	conn := connect(t, db.Config)
	runs := 0
	stmt := engine.Statement{SQL: "SELECT fail($1)", Params: params(t, `["x"]`), Notify: func(string) { runs++ }}
	_, err := read(t, conn, stmt)
	failsWith(t, err, engine.CodeSQL, "integer")
	_, err = write(t, conn, stmt)
	failsWith(t, err, engine.CodeSQL, "integer")
	equal(t, "runs", runs, 2)
}
