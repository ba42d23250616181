package preview

import (
	"context"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// values makes the query for the rows that have the unique values which an INSERT gives.
func (w *Watch) values(ctx context.Context) (suits bool, err error) {
	d := w.impact.DML
	rows := givenRows(d)
	if w.mayReturnKeys() || d.Indirect || len(rows) == 0 {
		return false, nil
	}
	rows = rows[:min(len(rows), maxCandidates)]
	columns := listedColumns(d)
	if columns == nil {
		for _, column := range w.impact.Table.Columns {
			columns = append(columns, column.Name)
		}
	}
	unforeseen := func(column string) bool { return !gives(rows, columns, column) }
	var keys [][]string
	for _, index := range w.impact.Table.Indexes {
		if index.Unique && !slices.ContainsFunc(index.Columns, unforeseen) {
			keys = append(keys, index.Columns)
		}
	}
	if keys == nil {
		return false, nil
	}
	w.before, err = w.fromTable(ctx, "*", len(keys)*maxCandidates, func(sql *sqlscan.Composer) {
		for i, key := range keys {
			if i > 0 {
				sql.Text(" OR ")
			}
			w.matchAny(sql, key, len(rows), func(row, part int) {
				copyNode(sql, rows[row][position(columns, key[part])])
			})
		}
	})
	w.after = w.before
	return true, err
}

// listedColumns returns the columns that an INSERT names, or nil if it names none.
func listedColumns(d *impact.DML) (columns []string) {
	for _, column := range d.Columns {
		columns = append(columns, column.Last())
	}
	for _, assignment := range d.Set {
		for _, column := range assignment.Columns {
			columns = append(columns, column.Last())
		}
	}
	return columns
}

// givenRows returns the values that an INSERT spells out, row by row.
func givenRows(d *impact.DML) (rows [][]sqltree.Expr) {
	if d.Verb != sqltree.Insert {
		return nil
	}
	if d.Rows == nil {
		var row []sqltree.Expr
		for _, assignment := range d.Set {
			row = append(row, assignment.Value)
		}
		return [][]sqltree.Expr{row}
	}
	if values, ok := d.Rows.Body.(*sqltree.Values); ok {
		for _, row := range values.Rows {
			rows = append(rows, row.Items)
		}
	}
	return rows
}

// gives reports whether every row has a value for the column that will be the same when it is read again.
func gives(rows [][]sqltree.Expr, columns []string, column string) bool {
	at := position(columns, column)
	lacks := func(row []sqltree.Expr) bool { return len(row) != len(columns) || !repeatable(row[at]) }
	return at >= 0 && !slices.ContainsFunc(rows, lacks)
}

func repeatable(value sqltree.Expr) bool {
	if literal, ok := sqltree.Unwrap(value).(*sqltree.Literal); ok {
		return literal.Kind != sqltree.DefaultLiteral && literal.Kind != sqltree.NullLiteral
	}
	return !value.Extent().Empty() && len(sqltree.All[*sqltree.Call](value)) == 0
}
