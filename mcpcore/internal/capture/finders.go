package capture

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// maxTableRows is the largest table that is read whole, for want of a better way to find a statement's rows.
const maxTableRows = 10_000

// A finder reads, after a statement, rows among which are some of those that it added.
// Any that it gives which were there before were read before too.
type finder func(ctx context.Context, result engine.Result, visit func(undo.Row) error) error

// findAdded returns an entry for each new row.
func (r *reading) findAdded(ctx context.Context, result engine.Result) (added []*entry, err error) {
	if result.AffectedRows == 0 || len(r.finders) == 0 {
		return nil, nil
	}
	s := r.sheet(r.targets[0].table)
	seen := map[undo.Row]bool{}
	for _, find := range r.finders {
		err := find(ctx, result, func(row undo.Row) error {
			key := row.Pick(s.Key)
			if s.byKey[key] != nil || seen[key] || r.offered.existing[key] {
				return nil
			}
			seen[key], added = true, append(added, &entry{sheet: s, after: row, own: true, read: true})
			return r.room.take(row, true)
		})
		if err != nil {
			return nil, err
		}
	}
	return added, nil
}

func (r *reading) findByQuery(query engine.Statement, maxRows int) finder {
	return func(ctx context.Context, _ engine.Result, visit func(undo.Row) error) error {
		return r.session.Read(ctx, query, maxRows, visit)
	}
}

// tableQuery returns a query for columns of a table, with a condition unless that is empty.
func (r *reading) tableQuery(s *sheet, columns []undo.Column, condition string, maxRows int) engine.Statement {
	d := r.session.Dialect
	head, tail := r.session.Ends("", undo.NoLock, maxRows)
	return engine.Statement{SQL: "SELECT" + head + " " + undo.SelectList(d, "", columns) + " FROM " + d.QuoteName(s.Name) + condition + tail}
}

// generatesKey reports whether the table numbers its rows itself.
func (s *sheet) generatesKey() bool {
	return len(s.Key) == 1 && s.Columns[s.Key[0]].Extra == "auto_increment"
}

// findByInsertID finds the one row of an INSERT by the key that the server reports.
func (r *reading) findByInsertID(s *sheet) finder {
	return func(ctx context.Context, result engine.Result, visit func(undo.Row) error) error {
		if result.InsertID == "" {
			return nil
		}
		lookup := s.ByKey([]undo.Row{undo.Pack(engine.Value{Kind: engine.Int, Bytes: []byte(result.InsertID)})}, undo.NoLock)
		lookup.Columns[0].Write = ""
		return r.session.Find(ctx, lookup, visit)
	}
}

// findByCounter finds the rows whose generated key is above the highest so far.
func (r *reading) findByCounter(ctx context.Context, s *sheet) error {
	key := s.Columns[s.Key[0]]
	highest := key
	highest.Read = undo.Fill(key.Read, "MAX({})")
	var last engine.Value
	err := r.session.Read(ctx, r.tableQuery(s, []undo.Column{highest}, "", 0), 0, func(row undo.Row) error {
		last = row.Value()
		return nil
	})
	maxRows := r.room.rows + 1
	query := r.tableQuery(s, s.Columns, "", maxRows)
	if last.Kind != engine.Null {
		marker := sqlscan.NewComposer(&sqlscan.Statement{}, nil, r.session.Dialect)
		marker.Value(last)
		query = r.tableQuery(s, s.Columns, " WHERE "+r.session.Dialect.Quote(key.Name)+" > "+undo.Fill(key.Write, marker.String()), maxRows)
		query.Params = marker.Params
	}
	r.finders = append(r.finders, r.findByQuery(query, maxRows))
	return err
}

// findInWholeTable reads the keys of a small table. With mayChange, any of its rows may be one that the statement changes.
func (r *reading) findInWholeTable(ctx context.Context, s *sheet, mayChange bool) error {
	var keys []undo.Row
	err := r.session.Read(ctx, r.tableQuery(s, s.At(s.Key), "", maxTableRows), maxTableRows, func(key undo.Row) error {
		keys = append(keys, key)
		return nil
	})
	if errors.Is(err, undo.ErrTooLarge) {
		return unfoundError{"The statement does not give the keys of its rows, and the table is too large to compare."}
	} else if err != nil {
		return err
	}
	r.offered.wholeTable = true
	maxRows := len(keys) + r.room.rows + 1
	r.finders = append(r.finders, r.findByQuery(r.tableQuery(s, s.Columns, "", maxRows), maxRows))
	return r.noteExisting(ctx, s, keys, mayChange)
}

// noteExisting notes rows that are not new. If the statement may change them, it locks and reads them.
// Only rows that exist are locked, since a lock on a missing one would deadlock two writers that both insert it.
func (r *reading) noteExisting(ctx context.Context, s *sheet, keys []undo.Row, mayChange bool) error {
	if mayChange {
		return r.session.Find(ctx, s.ByKey(keys, lockFor(s.Table, undo.LockKeys)), r.enterForeseen(s, nil))
	}
	if r.offered.existing == nil {
		r.offered.existing = map[undo.Row]bool{}
	}
	for _, key := range keys {
		r.offered.existing[key] = true
	}
	return nil
}

// A keyTap takes the keys off the end of each row that a statement returns.
type keyTap struct {
	sheet *sheet
	// columns are those of the key or, for rows that are deleted, all.
	columns []undo.Column
	deleted bool
	keys    []undo.Row
	room    room
	packed  []byte
	// next gets the rest, if the caller asked for any.
	next engine.Sink
	// cut says that a key was too long to be returned whole, and full that there were too many.
	cut, full bool
}

// tap has the statement return the keys of its rows, unless a rule takes its place, and reports whether it will.
func (r *reading) tap(t target) bool {
	instead := func(rule engine.Trigger) bool { return rule.Timing == "INSTEAD OF" }
	if !r.session.Dialect.Returning || slices.ContainsFunc(t.table.Rules, instead) {
		return false
	}
	s := r.sheet(t.table)
	r.returning = &keyTap{sheet: s, columns: s.At(s.Key), room: room{r.room.rows + len(r.entries), undo.MaxRecordBytes}}
	return true
}

// returnsDeleted has a DELETE that nothing follows from return its rows whole, which spares reading and locking them.
// The formats that make them exact must not matter to the statement, so it may not turn a value into text.
func (r *reading) returnsDeleted(t target) bool {
	converts := func(node sqltree.Node) bool {
		operation, ok := node.(*sqltree.Operation)
		return ok && slices.Contains(operation.Operators, "||")
	}
	if !r.whole || r.write.Verb != sqltree.Delete || !r.syntax.UpdateReturning || r.runsCode || r.hasKeyRoutes() ||
		r.write.Returning != nil || len(r.step.Shape.Calls) > 0 || len(sqltree.All[*sqltree.Cast](r.write)) > 0 ||
		slices.ContainsFunc(sqltree.All[sqltree.Node](r.write), converts) || !r.tap(t) {
		return false
	}
	r.returning.columns, r.returning.deleted, r.returning.room = r.returning.sheet.Columns, true, r.room
	return true
}

// accountReturned takes the rows that a DELETE returned.
func (r *reading) accountReturned(affected int64, found *account) error {
	tap := r.returning
	if tap.full || tap.cut || int64(len(tap.keys)) != affected {
		return undo.ErrTooLarge
	}
	found.changes = make([]change, len(tap.keys))
	for i, row := range tap.keys {
		found.changes[i] = change{table: tap.sheet.Table, before: row}
	}
	return nil
}

// findByReturned finds the rows whose keys the statement returned.
func (r *reading) findByReturned(ctx context.Context, _ engine.Result, visit func(undo.Row) error) error {
	tap := r.returning
	if tap.full || tap.cut {
		return undo.ErrTooLarge
	}
	keys := slices.DeleteFunc(slices.Clone(tap.keys), func(key undo.Row) bool { return tap.sheet.byKey[key] != nil })
	return r.session.Find(ctx, tap.sheet.ByKey(keys, undo.NoLock), visit)
}

// pairByReturned tells the only row of an UPDATE its new key, which may not have been foreseen.
func (r *reading) pairByReturned(own []*entry) {
	if tap := r.returning; tap != nil && len(r.finders) == 0 && len(own) == 1 && len(tap.keys) == 1 && r.steadiness == plain {
		own[0].foreseen = own[0].before.With(tap.sheet.Key, tap.keys[0])
	}
}

// amend adds the keys to what a statement returns. A preview may have added a clause for its own.
func (r *reading) amend(stmt engine.Statement, sink engine.Sink) (engine.Statement, engine.Sink) {
	tap := r.returning
	if tap == nil {
		return stmt, sink
	}
	qualifier := ""
	if len(r.write.From) > 0 {
		qualifier = r.label(r.targets[0]) + "."
	}
	lead := "\nRETURNING "
	if r.write.Returning != nil || stmt.SQL != r.step.SQL {
		lead, tap.next = "\n, ", sink
	}
	stmt.SQL += lead + undo.SelectList(r.session.Dialect, qualifier, tap.columns)
	stmt.AddedReturning = tap.next == nil && !tap.deleted
	if tap.next == nil {
		stmt.MaxCellBytes = undo.MaxValueBytes
	}
	return stmt, tap
}

func (k *keyTap) Columns(names []string) error {
	if k.next == nil {
		return nil
	}
	return k.pass(k.next.Columns(names[:len(names)-len(k.columns)]))
}

func (k *keyTap) Row(values []engine.Value) error {
	theirs := len(values) - len(k.columns)
	k.cut = k.cut || slices.ContainsFunc(values[theirs:], func(v engine.Value) bool { return v.Omitted > 0 })
	if !k.full {
		k.packed = k.packed[:0]
		for _, value := range values[theirs:] {
			k.packed = undo.AppendCell(k.packed, value)
		}
		k.keys = append(k.keys, undo.Row(k.packed))
		k.full = k.room.take(k.keys[len(k.keys)-1], true) != nil
	}
	if k.next == nil {
		return nil
	}
	return k.pass(k.next.Row(values[:theirs]))
}

// pass goes on taking keys when the caller's sink has had enough.
func (k *keyTap) pass(err error) error {
	if errors.Is(err, engine.ErrStop) {
		k.next = nil
		return nil
	}
	return err
}

// refusesReturning reports a failure that the added clause may have caused: of syntax, of rights, or for a rule.
func refusesReturning(err error) bool {
	failure, ok := errors.AsType[*engine.Error](err)
	return ok && (failure.SQLState == "0A000" || strings.HasPrefix(failure.SQLState, "42"))
}
