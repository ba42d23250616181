package capture

import (
	"context"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// A wave is rows of one table that may be deleted, or whose columns may be set.
type wave struct {
	sheet   *sheet
	entries []*entry
	deletes bool
	columns []string
}

// A passage is a row going down a foreign key, which it need do only once.
type passage struct {
	parent  *entry
	key     *engine.ForeignKey
	deletes bool
}

// followKeys reads the rows that foreign keys may delete or update along with the statement's own.
func (r *reading) followKeys(ctx context.Context) error {
	var waves []wave
	for _, t := range r.targets {
		s := r.sheet(t.table)
		first := wave{sheet: s, deletes: r.does(sqltree.Delete)}
		for column := range t.assignments(r.write) {
			first.columns = append(first.columns, column)
		}
		if len(s.Incoming) > 0 {
			first.entries = slices.DeleteFunc(slices.Clone(r.entries), func(e *entry) bool { return e.sheet != s })
		}
		waves = append(waves, first)
	}
	passed := map[passage]bool{}
	for ; len(waves) > 0; waves = waves[1:] {
		from := waves[0]
		for i := range from.sheet.Incoming {
			key := &from.sheet.Incoming[i]
			sets := slices.ContainsFunc(key.ToColumns,
				func(column string) bool { return slices.Contains(from.columns, column) })
			for _, deletes := range []bool{true, false} {
				if deletes && (!from.deletes || key.OnDelete == "") || !deletes && (!sets || key.OnUpdate == "") {
					continue
				}
				next, err := r.pass(ctx, from, passage{key: key, deletes: deletes}, passed)
				if err != nil {
					return err
				}
				if len(next.entries) > 0 {
					waves = append(waves, next)
				}
			}
		}
	}
	return nil
}

// pass reads the children of a wave by one key, and returns them as the next wave.
func (r *reading) pass(ctx context.Context, from wave, by passage, passed map[passage]bool) (next wave, err error) {
	key, to := by.key, from.sheet.Places(by.key.ToColumns)
	next = wave{deletes: by.deletes && key.OnDelete == "CASCADE"}
	event := undo.Delete
	if !next.deletes {
		next.columns, event = key.FromColumns, undo.Update
	}
	carries := !by.deletes && key.OnUpdate == "CASCADE"
	var values []undo.Row
	var parents undo.Index[*entry]
	for _, by.parent = range from.entries {
		value := by.parent.before.Reference(to)
		if value != "" && !passed[by] {
			passed[by], values = true, append(values, value)
			if carries {
				parents.Add(value, by.parent)
			}
		}
	}
	child := r.reach.tables[key.From]
	switch {
	case to != nil && len(values) == 0:
		return next, nil
	case to == nil || child == nil || child.Columns == nil || !child.Allows(undo.Select):
		r.gaps = append(r.gaps, way{table: key.From, event: event, byKey: true})
		return next, nil
	}
	lookup := undo.Lookup{
		Table: key.From, Columns: undo.Referring(from.sheet.Table, *key), Values: values,
		Lock: lockFor(child, undo.LockKeys), MaxRows: len(r.entries) + r.room.rows + 1,
	}
	if child.Key == nil {
		return next, r.countKeyless(ctx, child, lookup, event)
	}
	next.sheet = r.sheet(child)
	lookup.Select = next.sheet.Columns
	places := next.sheet.Places(key.FromColumns)
	return next, r.findInto(ctx, lookup, &next, func(e *entry) {
		e.keyed, e.mayGo = true, e.mayGo || next.deletes
		if !carries || places == nil {
			return
		}
		if parent, ok := parents.Find(e.before.Pick(places)); ok && parent != e {
			e.carriers = append(e.carriers, carrier{parent, places, to})
		}
	})
}

func (r *reading) findInto(ctx context.Context, lookup undo.Lookup, next *wave, mark func(*entry)) error {
	return r.session.Find(ctx, lookup, func(row undo.Row) error {
		e, err := r.enter(next.sheet, row)
		mark(e)
		next.entries = append(next.entries, e)
		return err
	})
}

// keylessRows are children in a table without a key, which can be counted but not told apart.
type keylessRows struct {
	lookup undo.Lookup
	event  string
	before int64
}

func (r *reading) countKeyless(ctx context.Context, child *undo.Table, lookup undo.Lookup, event string) (err error) {
	lookup.Select, lookup.MaxRows = lookup.Columns, maxCountedRows
	rows := &keylessRows{lookup: lookup, event: event}
	if rows.before, err = r.countRows(ctx, lookup); rows.before == 0 {
		return err
	}
	r.keyless = append(r.keyless, rows)
	for _, key := range child.Incoming {
		if key.OnDelete+key.OnUpdate != "" {
			r.gaps = append(r.gaps, way{table: key.From, event: undo.Delete, byKey: true})
		}
	}
	return err
}

func (r *reading) countRows(ctx context.Context, lookup undo.Lookup) (count int64, err error) {
	err = r.session.Find(ctx, lookup, func(undo.Row) error {
		count++
		return nil
	})
	return count, err
}

// recountKeyless takes the rows that no longer refer to the same parents to have changed.
func (r *reading) recountKeyless(ctx context.Context) (tally, error) {
	changed := tally{}
	for _, rows := range r.keyless {
		after, err := r.countRows(ctx, rows.lookup)
		if err != nil {
			return nil, err
		}
		changed.add(rows.lookup.Table, rowsOf(rows.event, max(0, rows.before-after)))
	}
	return changed, nil
}
