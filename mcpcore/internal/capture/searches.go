package capture

import (
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// searches returns one for each unique index whose values the statement gives, or for just one if nothing can clash.
func (r *reading) searches(ctx context.Context, s *sheet, clashes, generated bool) (found []search, err error) {
	r.offered.covered = true
	for _, index := range r.uniqueIndexes(s) {
		places := s.Places(index.Columns)
		if !clashes && (len(found) > 0 || places == nil ||
			slices.ContainsFunc(s.At(places), func(c undo.Column) bool { return c.Nullable })) {
			continue
		}
		var find search
		switch {
		case places != nil && r.neverClashes(s, places, generated):
			continue
		case places == nil ||
			slices.ContainsFunc(index.Columns, func(column string) bool { return r.offered.place(column) < 0 }):
		case r.offered.rows != nil:
			find = r.searchByValues(s, places, generated)
		default:
			if find, err = r.searchBySource(ctx, s, places); err != nil {
				return nil, err
			}
		}
		if find != nil {
			found = append(found, find)
		}
		r.offered.covered = r.offered.covered && find != nil && index.Options == ""
	}
	return found, nil
}

// uniqueIndexes returns those that matter to the statement: the one that its conflict clause names, or else all.
func (r *reading) uniqueIndexes(s *sheet) []engine.Index {
	unique := slices.DeleteFunc(slices.Clone(s.Indexes), func(index engine.Index) bool { return !index.Unique })
	if len(r.write.Conflicts) != 1 {
		return unique
	}
	conflict := r.write.Conflicts[0]
	named := slices.DeleteFunc(slices.Clone(unique), func(index engine.Index) bool {
		differs := len(index.Columns) != len(conflict.Keys) ||
			slices.ContainsFunc(conflict.Keys, func(key sqltree.Order) bool {
				column, ok := key.Value.(*sqltree.Column)
				return !ok || !slices.Contains(index.Columns, column.Last())
			})
		return differs && index.Name != conflict.Constraint.Last()
	})
	if len(named) == 0 || conflict.Set == nil {
		return unique
	}
	return named
}

// neverClashes reports an index with a column that every row leaves to be NULL or newly generated.
func (r *reading) neverClashes(s *sheet, places []int, generated bool) bool {
	return slices.ContainsFunc(places, func(place int) bool {
		column := s.Columns[place]
		null := column.Nullable && column.Default == nil && !column.Computed && !r.runsCode
		return r.offered.place(column.Name) < 0 && (null || generated && place == s.Key[0])
	})
}

// searchByValues returns nil unless each row has values for the columns that will be the same when they are read again.
func (r *reading) searchByValues(s *sheet, places []int, generated bool) search {
	const batchRows = 200
	columns := s.At(places)
	var rows [][]sqltree.Expr
	for _, row := range r.offered.rows {
		var values []sqltree.Expr
		for _, column := range columns {
			if len(row) != len(r.offered.columns) {
				return nil
			}
			values = append(values, row[r.offered.place(column.Name)])
		}
		if generated && slices.Equal(places, s.Key) && r.asksForDefault(values[0]) {
			continue
		}
		if slices.ContainsFunc(values, func(value sqltree.Expr) bool { return r.steadinessOf(nil, value) < plain }) {
			return nil
		}
		rows = append(rows, values)
	}
	return func(ctx context.Context, selected []undo.Column, visit func(undo.Row) error) error {
		for batch := range slices.Chunk(rows, max(1, batchRows/len(columns))) {
			q := r.pieces()
			q.Text(r.tableQuery(s, selected, " WHERE ", 0).SQL)
			q.matchAny(columns, batch)
			stmt, _ := q.statement(plain) // only what is volatile can fail
			if err := r.session.Read(ctx, stmt, 0, visit); err != nil {
				return err
			}
		}
		return nil
	}
}

func (q query) matchAny(columns []undo.Column, rows [][]sqltree.Expr) {
	for n, row := range rows {
		for i, column := range columns {
			if i > 0 {
				q.Text(" AND ")
			} else if n > 0 {
				q.Text(" OR ")
			}
			q.Text(q.session.Dialect.Quote(column.Name) + " = ")
			if column.Cast == "" {
				q.fill("", row[i])
			} else {
				q.fill(undo.Fill(column.Write, stored(column)), row[i])
			}
		}
	}
}

// searchBySource runs the query of an INSERT for the values that it gives the columns, and searches by those.
func (r *reading) searchBySource(ctx context.Context, s *sheet, places []int) (search, error) {
	const source = "any_db_mcp_source"
	rows := r.write.Rows
	if r.write.With != nil && rows.With != nil {
		return nil, nil
	}
	q, body := r.newQuery(), rows.Span
	with, nodes := r.write.With, []sqltree.Node{rows}
	if rows.With != nil {
		with, body.Start = rows.With, rows.With.End
	}
	if with != nil {
		q.copy(with)
		q.Text(", ")
		nodes = append(nodes, with)
	} else {
		q.Text("WITH ")
	}
	var names, items []string
	for i := range r.offered.columns {
		names = append(names, "c"+strconv.Itoa(i))
	}
	lookup := undo.Lookup{Table: s.Name, Columns: s.At(places)}
	for i, column := range lookup.Columns {
		name := names[r.offered.place(column.Name)]
		if column.Cast == "" {
			items, lookup.Columns[i].Write = append(items, name), ""
		} else {
			items = append(items, undo.Fill(stored(column), name))
		}
	}
	maxRows := r.room.rows + maxTableRows
	head, tail := r.session.Ends("", undo.NoLock, maxRows)
	q.Text(source + " (" + strings.Join(names, ", ") + ") AS (")
	q.copy(body)
	q.Text(") SELECT" + head + " " + strings.Join(items, ", ") + " FROM " + source + tail)
	stmt, err := q.statement(r.steadinessOf(nil, nodes...))
	if err != nil {
		return nil, nil //nolint:nilerr // There may be another way to find the rows.
	}
	err = r.session.Read(ctx, stmt, maxRows, func(values undo.Row) error {
		lookup.Values = append(lookup.Values, values)
		return nil
	})
	r.offered.count = int64(len(lookup.Values))
	return func(ctx context.Context, selected []undo.Column, visit func(undo.Row) error) error {
		lookup.Select = selected
		return r.session.Find(ctx, lookup, visit)
	}, err
}
