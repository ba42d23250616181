package undo

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// The bounds of one statement.
const (
	// listRows keeps below the length at which servers refuse a list, or stop using an index for it.
	listRows = 900
	// conditionRows is for a statement that has a condition for each row.
	conditionRows = 200
	arrayRows     = 5_000
	batchBytes    = 1 << 20
	// fewRows is the most that are quicker to list than to send as arrays.
	fewRows = 16
)

// MaxValueBytes is the greatest value that is copied.
const MaxValueBytes = 16 << 20

// ErrTooLarge is wrapped by the failure to copy more than the bounds allow.
var ErrTooLarge = errors.New("too much to copy")

// A Lock is how firmly a query holds the rows that it reads.
type Lock int

// The locks; see [engine.CopySyntax].
const (
	NoLock Lock = iota
	LockRows
	LockKeys
)

// A Session reads and writes copies of rows inside a transaction. Its statements are the server's own: they do
// not pass the gate or the masks, and nothing that they read may be shown.
type Session struct {
	Tx      engine.Tx
	Dialect *engine.Dialect
	Syntax  *engine.CopySyntax
	Timeout time.Duration
}

// A Lookup asks for the rows of a table in which some columns have the values of one of some rows.
type Lookup struct {
	Table   engine.Name
	Columns []Column
	Values  []Row
	// Select are the columns to read.
	Select []Column
	Lock   Lock
	// MaxRows, unless zero, is the most rows of one query. One more is an [ErrTooLarge].
	MaxRows int
}

// ByKey returns the lookup of whole rows by their keys.
func (t *Table) ByKey(keys []Row, lock Lock) Lookup {
	return Lookup{Table: t.Name, Columns: t.At(t.Key), Values: keys, Select: t.Columns, Lock: lock}
}

// Fill puts text in the place of {} in a template, of which the empty one changes nothing.
func Fill(template, text string) string {
	if template == "" {
		return text
	}
	return strings.ReplaceAll(template, "{}", text)
}

// SelectList returns the expressions that read columns. The qualifier is empty or ends in a dot.
func SelectList(d *engine.Dialect, qualifier string, columns []Column) string {
	items := make([]string, len(columns))
	for i, column := range columns {
		items[i] = Fill(column.Read, qualifier+d.Quote(column.Name))
	}
	return strings.Join(items, ", ")
}

// Ends returns what must follow the word SELECT and what must end a query, for it to lock the rows of the table
// called label, and to give one more than maxRows at most.
func (s Session) Ends(label string, lock Lock, maxRows int) (head, tail string) {
	// The standard's way to limit a query does not go with a lock.
	if maxRows > 0 && s.Dialect.Limit != engine.LimitFetch {
		head, tail = sqlscan.FirstRows(maxRows+1, s.Dialect)
	}
	clause := [...]string{"", s.Syntax.Lock, s.Syntax.LockKeys}[lock]
	if clause != "" {
		tail += " " + Fill(clause, label)
	}
	return head, tail
}

// Hint returns what must follow a table's name for a query to lock its rows.
func (s Session) Hint(lock Lock) string {
	if lock == NoLock || s.Syntax.LockHint == "" {
		return ""
	}
	return " " + s.Syntax.LockHint
}

// Find passes visit each row that a lookup finds.
func (s Session) Find(ctx context.Context, lookup Lookup, visit func(Row) error) error {
	most := listRows
	if len(lookup.Columns) > 1 {
		most = conditionRows
	}
	head, tail := s.Ends(s.Dialect.Quote(lookup.Table.Name), lookup.Lock, lookup.MaxRows)
	start := "SELECT" + head + " " + SelectList(s.Dialect, "", lookup.Select) +
		" FROM " + s.Dialect.QuoteName(lookup.Table) + s.Hint(lookup.Lock) + " WHERE "
	for values := range s.batches(lookup.Values, most, len(lookup.Columns)) {
		sql := s.newSQL(start)
		sql.matchAny(lookup.Columns, values)
		sql.Text(tail)
		query := engine.Statement{SQL: sql.String(), Params: sql.Params}
		if err := s.Read(ctx, query, lookup.MaxRows, visit); err != nil {
			return err
		}
	}
	return nil
}

// Read passes visit each row of a query that ends as [Session.Ends] says for maxRows.
func (s Session) Read(ctx context.Context, query engine.Statement, maxRows int, visit func(Row) error) error {
	query.Kind, query.Verb, query.Copies = engine.KindRead, Select, true
	query.Timeout, query.MaxCellBytes = s.Timeout, MaxValueBytes
	var packed []byte
	var failure error
	count := 0
	_, err := s.Tx.Exec(ctx, query, engine.RowFunc(func(values []engine.Value) error {
		count++
		switch {
		case maxRows > 0 && count > maxRows+1:
			return engine.ErrStop
		case maxRows > 0 && count > maxRows, slices.ContainsFunc(values, tooLarge):
			failure = ErrTooLarge
		case failure == nil: // After one, to read on is quicker than to have the server stop.
			packed = packed[:0]
			for _, value := range values {
				packed = AppendCell(packed, value)
			}
			failure = visit(Row(packed))
		}
		return nil
	}))
	if err != nil {
		return err
	}
	return failure
}

func tooLarge(value engine.Value) bool { return value.Omitted > 0 || len(value.Bytes) > MaxValueBytes }

// batches divides rows into those of one statement each. A listed row takes so many values.
func (s Session) batches(rows []Row, most, values int) iter.Seq[[]Row] {
	if s.usesArrays(rows) {
		most = arrayRows
	} else {
		// A column's template may take its value twice.
		most = max(1, min(most, s.Syntax.MaxParams/max(1, 2*values)))
	}
	return func(yield func([]Row) bool) {
		for len(rows) > 0 {
			count, size := 1, len(rows[0])
			for ; count < min(most, len(rows)) && size+len(rows[count]) <= batchBytes; count++ {
				size += len(rows[count])
			}
			if !yield(rows[:count]) {
				return
			}
			rows = rows[count:]
		}
	}
}

func (s Session) usesArrays(rows []Row) bool { return s.Syntax.Unnest != nil && len(rows) > fewRows }
