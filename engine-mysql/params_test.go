package mysql_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/mysqltest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// asShown turns a value into the parameter that a client makes of it after reading it in a reply.
func asShown(value engine.Value) engine.Value {
	switch {
	case value.Kind == engine.Binary:
		return engine.TextValue(fmt.Sprintf("0x%x", value.Bytes))
	case value.Kind == engine.Int && len(value.Bytes) > 15:
		return engine.TextValue(value.String())
	default:
		return engine.Value{Kind: value.Kind, Bytes: []byte(value.String())}
	}
}

func TestShownValuesGoBackIn(t *testing.T) {
	// Each type has a value and a near neighbour.
	samples := [][3]string{
		{"timestamp(6) NULL", "'2025-05-05 17:00:00.25'", "'2025-05-05 09:00:00.25'"},
		{"datetime(3)", "'2025-05-05 17:00:00.25'", "'2025-05-05 17:00:00'"},
		{"date", "'2024-02-29'", "'2024-02-28'"},
		{"time(2)", "'-838:59:58.5'", "'-838:59:58'"},
		{"year", "0", "2000"},
		{"binary(2)", "x'00ff'", "x'00fe'"},
		{"varbinary(9)", "x''", "'0x'"},
		{"blob", "x'00ff'", "'0x00ff'"},
		{"varchar(30)", "'0x00ff'", "'0x00fe'"},
		{"varchar(30)", "'1.10'", "'1.1'"},
		{"varchar(30)", "'2025-05-05T09:00:00Z'", "'2025-05-05 17:00:00'"},
		{"bit(1)", "1", "0"},
		{"bit(64)", "x'fffffffffffffffe'", "x'ffffffffffffffff'"},
		{"point", "POINT(1.5, -2)", "POINT(1.5, 2)"},
		{"bigint", "-9007199254740993", "-9007199254740992"},
		{"bigint unsigned", "18446744073709551614", "18446744073709551615"},
		{"decimal(40,20)", "0.1", "0.10000000000000000001"},
		{"float", "0.1", "0.10000001"},
		{"float", "123456792", "123456800"},
		{"float", "1.1e30", "1.2e30"},
		{"float(7,2)", "19.99", "19.98"},
		{"double", "0.1e0 + 0.2e0", "0.3"},
		{"json", `'{"n": [9007199254740993, "é"]}'`, `'{"n": [9007199254740992, "é"]}'`},
		{"enum('2', '1', '0x00')", "'1'", "'2'"},
		{"set('a', 'b')", "'a,b'", "'a'"},
	}
	eachFlavor(t, func(t *testing.T, db database) {
		var columns, first, second []string
		for i, sample := range samples {
			columns = append(columns, fmt.Sprintf("c%d %s", i, sample[0]))
			first, second = append(first, sample[1]), append(second, sample[2])
		}
		db.Exec(t, "CREATE TABLE t (id int PRIMARY KEY, "+strings.Join(columns, ", ")+")")
		cfg := db.Config
		cfg.Options = []engine.Option{{Key: "time_zone", Value: "+08:00"}}
		conn := connect(t, cfg)
		must(t, begin(t, conn,
			"INSERT INTO t VALUES (1, "+strings.Join(first, ", ")+"), (2, "+strings.Join(second, ", ")+")",
			"INSERT INTO t (id) VALUES (3)").Commit(t.Context()))

		var shown []engine.Value
		must(t, conn.Read(t.Context(), statement(engine.KindRead, "SELECT * FROM t WHERE id = 1"),
			engine.RowFunc(func(row []engine.Value) error {
				for _, value := range row[1:] {
					shown = append(shown, asShown(value))
				}
				return nil
			})))
		for i, column := range inspect(t, conn, engine.Scope{}).Tables[0].Columns[1:] {
			typed := func(kind engine.Kind, sql string) engine.Statement {
				stmt := statement(kind, fmt.Sprintf(sql, column.Name), shown[i])
				if conn.Dialect().NeedsType(shown[i]) {
					stmt.ParamTypes = []string{column.Type}
				}
				return stmt
			}
			_, err := conn.Exec(t.Context(), typed(engine.KindWrite, "UPDATE t SET %s = ? WHERE id = 3"), &table{})
			must(t, err)
			what := column.Type + " " + shown[i].String()
			equal(t, "stored "+what, db.Value(t,
				fmt.Sprintf("SELECT a.%[1]s = b.%[1]s FROM t a, t b WHERE a.id = 1 AND b.id = 3", column.Name)), "1")
			found := table{}
			must(t, conn.Read(t.Context(), typed(engine.KindRead, "SELECT id FROM t WHERE %s = ? ORDER BY id"), &found))
			equal(t, "rows with "+what, found.String(), "1; 3")
		}
	})
}

func TestOrdinaryParamsNeedNoType(t *testing.T) {
	t.Parallel()
	needsType := connect(t, mysqltest.MariaDB.NewDatabase(t).Config).Dialect().NeedsType
	for _, param := range []engine.Value{
		{}, number("7"), number("1234567"), number("0.5"), {Kind: engine.Bool, Bytes: []byte("true")},
		engine.TextValue("Ann"), engine.TextValue("10"), engine.TextValue("2025-05-05"),
		engine.TextValue("2025-05-05T09:00:00"),
		engine.TextValue("0xyz"), engine.TextValue("[draft] notes"), engine.TextValue(""),
	} {
		equal(t, "a type is needed for "+param.String(), needsType(param), false)
	}
}
