package surface

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

var readOnly = env{"PERMISSION_MODE": "readonly"}

func TestProfileAgreesWithGroupBy(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		random := rand.New(rand.NewPCG(16, 1))
		choices := [][]string{
			{"NULL", "-7", "9", "10", "9007199254740993", "9007199254740992"},
			{"NULL", "'usa'", "'USA'", "'Österreich'", "'zed'", "'Zed'", "'it''s'", "'10'", "'9'"},
			{"NULL", "9.25", "10.75", "-0.25"},
			{"NULL", "'2024-02-29'", "'1999-12-31'", "'2024-10-01'"},
		}
		var rows []string
		for range 500 {
			var cells []string
			for _, values := range choices {
				cells = append(cells, values[min(random.IntN(len(values)), random.IntN(len(values)+3))])
			}
			rows = append(rows, fmt.Sprintf("(%s, %d)", strings.Join(cells, ", "), random.IntN(300)))
		}
		db.Exec(t, "CREATE TABLE facts (big bigint, word varchar(20), price decimal(8,2), born date, spread int)",
			"INSERT INTO facts VALUES "+strings.Join(rows, ", "))
		client := serve(t, db, readOnly)
		reply := client.OK(t, "profile", args{"table": "FACTS", "columns": "big, Word,price,born,spread"})
		wantFields(t, reply, map[string]string{"rowsRead": "500", "sampled": "false", "columns.4.name": `"spread"`})
		for _, column := range reply.List("columns") {
			name := column.String("name")
			figures := "SELECT count(*) - count(%[1]s), count(DISTINCT %[1]s), " +
				"concat(min(%[1]s)), concat(max(%[1]s)) FROM facts"
			var got []string
			for _, field := range []string{"nulls", "distinct", "min", "max"} {
				got = append(got, column.String(field))
			}
			wantList(t, got, db.Rows(t, fmt.Sprintf(figures, name))[0]...)
			const grouping = "SELECT count(*) FROM facts WHERE %[1]s IS NOT NULL GROUP BY %[1]s ORDER BY 1 DESC"
			groups := db.Rows(t, fmt.Sprintf(grouping, name))
			if top := column.List("top"); len(top) != min(len(groups), 30) {
				t.Fatalf("%d groups, but %s", len(groups), column.Text)
			}
			for i, pair := range column.List("top") {
				literal := "'" + strings.ReplaceAll(pair.String("0"), "'", "''") + "'"
				if name == "big" {
					literal = pair.String("0")
				}
				own := db.Value(t, "SELECT count(*) FROM facts WHERE "+name+" = "+literal)
				wantList(t, []string{pair.String("1"), own}, groups[i][0], groups[i][0])
			}
		}
	})
}

func TestProfileSamplesAcrossTheTable(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		loadNumbers(t, db, 5)
		const rows, era = 60_000, "CASE WHEN n < 45000 THEN 'old' ELSE 'new' END"
		from := ", " + era + " FROM numbers WHERE n < 60000 ORDER BY n"
		db.Exec(t,
			"CREATE TABLE gaps (id "+pick(db, "integer", "bigint", "bigint")+" PRIMARY KEY, era varchar(3))",
			"INSERT INTO gaps SELECT CASE WHEN n < 45000 THEN n ELSE n + 4000000000000 END"+from,
			"CREATE TABLE coded (id varchar(20) PRIMARY KEY, era varchar(3))"+pick(db, " WITHOUT ROWID", "", ""),
			"INSERT INTO coded SELECT concat('A-', 100000 + n)"+from,
			"CREATE VIEW picked AS SELECT id, era FROM gaps",
			"CREATE VIEW keyless AS SELECT n, "+era+" AS era FROM numbers WHERE n < 60000")
		client := serveAsReleased(t, db, readOnly)
		for _, table := range []string{"gaps", "coded", "picked", "keyless"} {
			reply := client.OK(t, "profile", args{"table": table})
			number := func(path string) float64 {
				n, _ := strconv.ParseFloat(reply.JSON(path), 64)
				return n
			}
			wantFields(t, reply, map[string]string{"sampled": "true", "columns.1.top.1.0": `"new"`})
			contains(t, reply.String("hint"), "sample", "across")
			share := number("columns.1.top.1.1") / number("rowsRead")
			sizeError := math.Abs(number("rowCount")/rows - 1)
			if math.Abs(share-0.25) > 0.06 || sizeError > 0.2 || number("rowsRead") > rows*0.8 {
				t.Errorf("a quarter of %d rows is new, but: %s", rows, reply.Text)
			}
			if reply.JSON("rowCountIsEstimate") == "false" {
				reply.Want(t, "rowCount", strconv.Itoa(rows))
			}
		}
	})
}

func loadPeople(t *testing.T, db *testdb.Database) {
	t.Helper()
	db.Exec(t, "CREATE TABLE people (id int PRIMARY KEY, code varchar(9) UNIQUE, city varchar(40), "+
		"email varchar(40), meta "+pick(db, "text", "jsonb", "json")+")",
		`INSERT INTO people VALUES
			(1, 'a1', 'São Paulo', 'ann@paulo.example', '{"home":{"address":"Rua 1, SÃO PAULO"}}'),
			(2, 'b2', 'São Paulo', 'bo@x.example', '{"tags":[{"label":"100%_[x]*"}]}'),
			(3, 'c3', 'USA', 'cy@x.example', NULL),
			(4071, 'd4', 'East são paulo', NULL, NULL), (5, 'e5', 'USA', NULL, NULL)`,
		"CREATE TABLE vault (secret varchar(40))", "INSERT INTO vault VALUES ('São Paulo')",
		"CREATE VIEW contacts AS SELECT id, email AS address FROM people")
}

func TestProfileFindsAValue(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		loadPeople(t, db)
		client := serve(t, db, readOnly)
		reply := client.OK(t, "profile", args{"value": " SÃO PAULO ", "tables": "peo*"})
		reply.Want(t, "matches.0", `{"table":"people","column":"city","value":"São Paulo","count":2}`)
		wantList(t, reply.Pluck("matches", "column"), "city", "city", "meta")
		for value, want := range map[string][]string{
			"100%_[X]*": {"meta"}, "1%0": nil, "s.o": nil, "';--\\": nil, "4071": {"id"},
		} {
			reply := client.OK(t, "profile", args{"value": value})
			wantList(t, reply.Pluck("matches", "column"), want...)
			wantFields(t, reply, map[string]string{"skipped": "", "tablesSearched": "2"})
		}
		reply = client.OK(t, "profile", args{"table": "people", "columns": []string{"meta"}})
		reply.Want(t, "columns.0.keys", `["home","home.address","tags","tags[].label"]`)
		reply = client.Fail(t, "not_found", "profile", args{"table": "people", "columns": "citty"})
		contains(t, reply.Text, "Did you mean city")
		client.Fail(t, "invalid_argument", "profile", args{"value": strings.Repeat("x", 501)})
		client.Fail(t, "invalid_argument", "profile", nil)
	})
}

func TestProfileFindsNumbersAndDates(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		db.Exec(t, "CREATE TABLE readings (level "+pick(db, "real", "real", "float")+", cost "+
			pick(db, "numeric", "money", "decimal(6,1)")+", taken "+pick(db, "datetime", "timestamp", "datetime")+")",
			"INSERT INTO readings VALUES (1.1, 1.1, '2024-02-29 13:45:00'), (11.1, 11.1, NULL)")
		want := map[string][]string{"1.1": {"cost", "level"}, "2024-02-29T13:45": {"taken"}, "-1.1": nil}
		if family(db) == harness.SQLite {
			db.Exec(t, "INSERT INTO readings (cost) VALUES ('unknown')")
			want["UNKNOWN"] = []string{"cost"}
		}
		client := serve(t, db, readOnly)
		for value, columns := range want {
			reply := client.OK(t, "profile", args{"value": value})
			wantList(t, slices.Sorted(slices.Values(reply.Pluck("matches", "column"))), columns...)
			reply.Want(t, "skipped", "")
		}
	})
}

func TestSearchNamesWhatItDidNotReach(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		loadPeople(t, db)
		loadNumbers(t, db, 3)
		db.Exec(t, "CREATE VIEW slow AS SELECT concat(a.n, b.n, c.n, d.n) AS word "+
			"FROM numbers a, numbers b, numbers c, numbers d")
		client := serve(t, db, env{"QUERY_TIMEOUT_MS": "3000"})
		reply := client.OK(t, "profile", args{"value": "usa", "tables": "slow, people"})
		contains(t, reply.JSON("skipped"), `{"table":"slow","reason":"timeout"}`)
		contains(t, reply.String("hint"), "Time ran out")
	}, harness.SQLite, harness.PostgreSQL)
}

func TestSearchReportsProgress(t *testing.T) {
	t.Parallel()
	messages := make(chan string, 100)
	client := harness.Start(t, harness.Options{Args: []string{"--demo"}, Client: &mcp.ClientOptions{
		ProgressNotificationHandler: func(_ context.Context, req *mcp.ProgressNotificationClientRequest) {
			messages <- req.Params.Message
		},
	}})
	params := &mcp.CallToolParams{Name: "profile", Arguments: args{"value": "tea", "tables": "products, orders"}}
	params.SetProgressToken("search")
	_, err := client.Session.CallTool(t.Context(), params)
	must(t, err)
	select {
	case message := <-messages:
		contains(t, message, "1 of 2 tables")
	case <-time.After(time.Minute):
		t.Error("no progress was reported")
	}
}

func TestEmptyAnswerExplainsItself(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		loadPeople(t, db)
		loadNumbers(t, db, 2)
		db.Exec(t, "CREATE TABLE labels (label varchar(20))", "INSERT INTO labels VALUES ('Heavy Metal')",
			"INSERT INTO labels SELECT concat('label ', n) FROM numbers")
		client := serve(t, db, readOnly)
		const cities = "No row of people has city = 'United States'. " +
			"Its values are 'USA', 'São Paulo', 'East são paulo'."
		if family(db) == harness.PostgreSQL {
			const noRows = "SELECT generate_series(1, 0) FROM people WHERE city = 'USA'"
			client.OK(t, "query", args{"sql": noRows}).Want(t, "hint", "")
		}
		for sql, want := range map[string]string{
			"SELECT * FROM people WHERE city = 'United States'":                                           cities,
			"SELECT count(*), sum(id) FROM people p WHERE 'United States' = p.city AND id > 0":            cities,
			"WITH c AS (SELECT city AS town FROM people) SELECT * FROM c WHERE town IN ('United States')": cities,
			"SELECT 1 FROM vault v JOIN people ON secret = city WHERE city = ? AND secret LIKE 'S%'":      cities,
			"SELECT * FROM people WHERE lower(city) LIKE 'united%'":                                       "lower(city) LIKE 'united%'",
			"SELECT * FROM labels WHERE label = 'metal'":                                                  "of its 101 values: 'Heavy Metal'.",
			"SELECT * FROM people WHERE city = 'USA' AND id < 0":                                          "",
			"SELECT * FROM people WHERE city = 'USA' LIMIT 0":                                             "",
			"SELECT sum(0) FROM people WHERE city = 'USA'":                                                "",
			"SELECT * FROM people WHERE id < 0 AND NOT (city = 'x')":                                      "",
			"SELECT * FROM people WHERE code = 'zz'":                                                      "",
			"SELECT 0 FROM people WHERE city IN ('USA', 'x')":                                             "",
		} {
			given := args{"sql": sql}
			if strings.Contains(sql, "?") {
				given["params"] = []string{"United States"}
			}
			hint := client.OK(t, "query", given).String("hint")
			// A hint gives up when the machine is busy.
			for tries := 20; tries > 0 && want != "" && !strings.HasPrefix(hint, "No row"); tries-- {
				hint = client.OK(t, "query", given).String("hint")
			}
			if !strings.Contains(hint, want) || want == "" && hint != "" {
				t.Errorf("%s: got the hint %q, want %q", sql, hint, want)
			}
		}
	})
}

func TestExploringKeepsMasksAndHiddenTables(t *testing.T) {
	eachEngine(t, func(t *testing.T, db *testdb.Database) {
		loadPeople(t, db)
		client := serve(t, db, env{"MASK_COLUMNS": "*.email", "MATCHABLE_COLUMNS": "*.email", "HIDE_TABLES": "vault"})
		client.OK(t, "profile", args{"table": "people"}).Want(t, "columns.3", `{"name":"email","masked":true}`)
		client.OK(t, "profile", args{"table": "contacts"}).Want(t, "columns.1", `{"name":"address","masked":true}`)
		client.Fail(t, "not_found", "profile", args{"table": "vault"})
		lacks(t, client.OK(t, "profile", args{"value": "paulo"}).Text, "vault", "ann@")
		for _, guess := range []string{"bo@x.example", "no@x.example"} {
			wantReply(t, client.OK(t, "profile", args{"value": guess, "tables": "people"}),
				`"tablesSearched":1,"matches":[],"skipped":[{"table":"people","column":"email","reason":"masked"}]`)
			client.OK(t, "profile", args{"value": guess, "tables": "contacts"}).Want(t, "matches", "[]")
		}
		for _, sql := range []string{
			"SELECT id FROM people WHERE email = 'x'", "SELECT id FROM contacts WHERE address = 'x'",
		} {
			client.OK(t, "query", args{"sql": sql}).Want(t, "hint", "")
		}
	})
}

func TestUnfamiliarDataAsInTheManual(t *testing.T) {
	t.Parallel()
	client := harness.Start(t, harness.Options{Args: []string{"--demo"}})
	contains(t, client.OK(t, "profile", args{"table": "orders"}).Text, `"rowsRead":900,"sampled":false`,
		`{"name":"status","nulls":0,"distinct":4,"min":"cancelled","max":"shipped","top":[["delivered",805],`)
	contains(t, client.OK(t, "profile", args{"value": "oolong"}).Text,
		`{"table":"products","column":"name","value":"Smoked Oolong 250 g","count":1}`)
	small := harness.Start(t, harness.Options{Args: []string{"--demo"}, Env: env{"MAX_RESPONSE_BYTES": "1024"}})
	for _, given := range []args{{"table": "customers"}, {"value": "e"}} {
		reply := small.OK(t, "profile", given)
		if len(reply.Text) > 1024 || reply.JSON("truncated") != "true" {
			t.Errorf("%d bytes: %s", len(reply.Text), reply.Text)
		}
	}
}
