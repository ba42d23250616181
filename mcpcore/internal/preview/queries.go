package preview

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/gate"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

const (
	// maxCandidates is how many rows are watched. Some may match a filter and yet not change.
	maxCandidates = 100
	// maxTableRows is the largest table that is compared whole.
	maxTableRows = 10_000
	// maxComparedBytes is how much of a value is compared. Beyond it, only the length is.
	maxComparedBytes = 16 << 20
)

// A method is a way to find the rows that a statement changes.
type method int

const (
	byFilter    method = iota + 1 // read what its WHERE matches, then the same keys again
	byValues                      // read the unique values that its VALUES give, before and after
	byReturning                   // have it return its keys, and read those
	byCounter                     // read the generated keys above the highest so far
	byTable                       // read the whole of a small table, before and after
)

// choose settles on the first method that suits the statement and whose queries pass the gate.
func (w *Watch) choose(ctx context.Context) error {
	for i, prepare := range []func(context.Context) (bool, error){w.filter, w.values, w.returning, w.counter, w.table} {
		suits, err := prepare(ctx)
		if suits && err == nil {
			w.method = method(i + 1)
			return nil
		}
		w.before, w.moved = nil, nil
		if err != nil && !ownFault(err) {
			return err
		}
	}
	return nil
}

func (w *Watch) composer() *sqlscan.Composer {
	return sqlscan.NewComposer(w.step.Shape, w.step.Params, w.dialect)
}

func (w *Watch) check(ctx context.Context, sql *sqlscan.Composer, maxRows int) (*conns.Checked, error) {
	checked, err := w.lease.Check(ctx, sql.String(), sql.Params, gate.Query)
	checked.MaxRows, checked.MaxCellBytes, checked.Timeout = maxRows, maxComparedBytes, w.step.Timeout
	return &checked, err
}

// fromTable prepares a query for the first rows of the target. Unless nil, where writes its condition.
func (w *Watch) fromTable(
	ctx context.Context, columns string, maxRows int, where func(*sqlscan.Composer),
) (*conns.Checked, error) {
	sql := w.composer()
	// The row too many shows that there are more.
	head, tail := sqlscan.FirstRows(maxRows+1, w.dialect)
	sql.Text("SELECT" + head + " " + columns + " FROM " + w.dialect.QuoteName(w.impact.Table.Name))
	if where != nil {
		sql.Text(" WHERE ")
		where(sql)
	}
	sql.Text(tail)
	return w.check(ctx, sql, maxRows+1)
}

// matchAny writes a condition that holds where the columns have the values of any of count rows.
func (w *Watch) matchAny(sql *sqlscan.Composer, columns []string, count int, value func(row, column int)) {
	for row := range count {
		for i, column := range columns {
			switch {
			case i > 0:
				sql.Text(" AND ")
			case row > 0:
				sql.Text(" OR ")
			}
			sql.Text(w.dialect.Quote(column) + " = (")
			value(row, i)
			sql.Text(")")
		}
	}
}

// byKeys prepares a query whose parameters are to be filled with maxCandidates keys.
func (w *Watch) byKeys(ctx context.Context) (*conns.Checked, error) {
	return w.fromTable(ctx, "*", maxCandidates, func(sql *sqlscan.Composer) {
		w.matchAny(sql, w.key, maxCandidates, func(int, int) { sql.Value(engine.Value{}) })
	})
}

func (w *Watch) mayReturnKeys() bool {
	return w.dialect.Returning && w.impact.DML.OnlyInserts() && !w.impact.Uncounted.Applies()
}

func (w *Watch) returning(ctx context.Context) (suits bool, err error) {
	if !w.mayReturnKeys() {
		return false, nil
	}
	shape := w.step.Shape
	quoted := make([]string, len(w.key))
	for i, column := range w.key {
		quoted[i] = w.dialect.Quote(column)
	}
	lead := "\nRETURNING "
	if !w.impact.DML.Returns.Empty() {
		lead = "\n, "
	}
	amended, err := w.lease.Check(ctx, shape.SQL+lead+strings.Join(quoted, ", "), w.step.Params, gate.Write)
	if err != nil {
		return true, err
	}
	amended.Vet = w.step.Vet
	if w.after, err = w.byKeys(ctx); err == nil {
		w.step = amended
	}
	return true, err
}

func (w *Watch) counter(ctx context.Context) (suits bool, err error) {
	generated := func(c engine.Column) bool { return c.Name == w.key[0] && strings.Contains(c.Extra, "auto_increment") }
	if !w.impact.DML.OnlyInserts() || len(w.key) > 1 || !slices.ContainsFunc(w.impact.Table.Columns, generated) ||
		position(listedColumns(w.impact.DML), w.key[0]) >= 0 {
		return false, nil
	}
	key := w.dialect.Quote(w.key[0])
	if w.before, err = w.fromTable(ctx, "COALESCE(MAX("+key+"), 0)", 1, nil); err != nil {
		return true, err
	}
	w.after, err = w.fromTable(ctx, "*", maxCandidates, func(sql *sqlscan.Composer) {
		sql.Text(key + " >")
		sql.Value(engine.Value{})
		sql.Text("ORDER BY " + key)
	})
	return true, err
}

func (w *Watch) table(ctx context.Context) (suits bool, err error) {
	w.before, err = w.fromTable(ctx, "*", maxTableRows, nil)
	w.after = w.before
	return true, err
}
