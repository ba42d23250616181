package oracle

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.Loader = (*conn)(nil)

func (*conn) TypeRules() []engine.TypeRule {
	const seconds = `(\((?P<scale>\d)\))?`
	rule := func(pattern string, class engine.Class, scale int) engine.TypeRule {
		return engine.TypeRule{Pattern: pattern, DataType: engine.DataType{Class: class, Scale: scale}}
	}
	return []engine.TypeRule{
		rule(`n?clob|long|n?varchar2\((?P<size>\d+)( char| byte)?\)`, engine.ClassText, 0),
		rule(`n?char\((?P<size>\d+)( char| byte)?\)`, engine.ClassPadded, 0),
		rule(`boolean`, engine.ClassBoolean, 0),
		rule(`number\((\*|(?P<size>\d+))(, ?(?P<scale>\d+))?\)`, engine.ClassDecimal, 0),
		rule(`number|float(\(\d+\))?`, engine.ClassDecimal, -1),
		rule(`binary_(float|double)`, engine.ClassFloat, 0),
		rule(`date`, engine.ClassTimestamp, 0),
		rule(`timestamp`+seconds, engine.ClassTimestamp, 6),
		rule(`timestamp`+seconds+` with( local)? time zone`, engine.ClassInstant, 6),
		rule(`blob|long raw|raw\(\d+\)`, engine.ClassBytes, 0),
		rule(`json`, engine.ClassJSON, 0),
	}
}

func (*conn) DeclareType(values engine.DataType) string {
	const shortText, shortBytes = 4000, 2000
	switch class := values.Class; {
	case class == engine.ClassDecimal && values.Size <= maxDigits:
		return "NUMBER"
	case class == engine.ClassText && values.Size <= shortText:
		return "VARCHAR2(4000)"
	case class == engine.ClassBytes && values.Size <= shortBytes:
		return "RAW(2000)"
	case values.Scale > 9 && class >= engine.ClassTime && class <= engine.ClassInstant:
		return ""
	}
	return map[engine.Class]string{
		engine.ClassText: "CLOB", engine.ClassBytes: "BLOB", engine.ClassBoolean: "NUMBER(1)",
		engine.ClassInteger: "NUMBER(19)",
		engine.ClassFloat:   "BINARY_DOUBLE", engine.ClassDate: "DATE", engine.ClassTimestamp: "TIMESTAMP(9)",
		engine.ClassInstant: "TIMESTAMP(9) WITH TIME ZONE",
	}[values.Class]
}

// InsertForm lists rows by UNION ALL, which every release has.
func (c *conn) InsertForm(_ context.Context, load *engine.Load) (engine.InsertForm, error) {
	const oneRow = " FROM SYS.DUAL"
	d, names := c.Dialect(), load.Names()
	form := load.PlainForm(d)
	// A long value can be bound only straight to its column, and the parts of a union must have one character set.
	alone := slices.ContainsFunc(load.Columns, func(column engine.Column) bool {
		return strings.HasSuffix(column.Type, "LOB") || strings.HasPrefix(column.Type, "LONG") ||
			column.Type == "JSON" ||
			strings.HasPrefix(column.Type, "NCHAR") || strings.HasPrefix(column.Type, "NVARCHAR")
	})
	switch {
	case load.Key != nil:
		// A first part with no row names the columns.
		form.Head = "MERGE INTO " + d.QuoteName(load.Table.Name) + " kept USING (SELECT " +
			d.EachName(names, "NULL AS {}", ", ") +
			oneRow + " WHERE 1 = 0 UNION ALL SELECT "
		form.Between = oneRow + " UNION ALL SELECT "
		form.Tail = oneRow + ") loaded ON (" + d.EachName(load.Key, "kept.{} = loaded.{}", " AND ") + ")"
		if load.Update != nil {
			form.Tail += " WHEN MATCHED THEN UPDATE SET " + d.EachName(load.Update, "kept.{} = loaded.{}", ", ")
		}
		form.Tail += " WHEN NOT MATCHED THEN INSERT (" + d.EachName(names, "{}", ", ") + ") VALUES (" +
			d.EachName(names, "loaded.{}", ", ") + ")"
	case !alone:
		form.Head = strings.TrimSuffix(form.Head, "VALUES (") + "SELECT "
		form.Between, form.Tail = oneRow+" UNION ALL SELECT ", oneRow
	}
	if alone {
		form.MaxRows = 1
	}
	return form, nil
}
