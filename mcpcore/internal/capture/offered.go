package capture

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// offered is what an INSERT says of its rows.
type offered struct {
	// columns are those that it fills, and rows its values, unless they come from a query.
	columns []string
	rows    [][]sqltree.Expr
	// count is the number of its rows, or zero if that is not known.
	count int64
	// existing has the keys of rows that a finder may give although they are not new.
	existing map[undo.Row]bool
	// covered says that every row with which one of its rows could clash has been read.
	covered, wholeTable bool
}

// A search reads rows of the target by values that stay the same.
type search func(ctx context.Context, columns []undo.Column, visit func(undo.Row) error) error

func (r *reading) describeOffered(t target) {
	o, write := &r.offered, r.write
	for _, column := range write.Columns {
		o.columns = append(o.columns, column.Last())
	}
	switch {
	case write.Set != nil:
		o.rows = [][]sqltree.Expr{nil}
		for _, assignment := range write.Set {
			for _, column := range assignment.Columns {
				o.columns, o.rows[0] = append(o.columns, column.Last()), append(o.rows[0], assignment.Value)
			}
		}
	case write.Rows == nil:
		o.rows = [][]sqltree.Expr{nil}
	default:
		if values, ok := write.Rows.Body.(*sqltree.Values); ok && write.Rows.With == nil && !write.Rows.Limited {
			for _, row := range values.Rows {
				o.rows = append(o.rows, row.Items)
			}
		}
		if o.columns == nil && (o.rows == nil || len(o.rows[0]) > 0) {
			for _, column := range t.table.Table.Columns {
				if !strings.Contains(strings.ToLower(column.Extra), "invisible") {
					o.columns = append(o.columns, column.Name)
				}
			}
		}
	}
	o.count = int64(len(o.rows))
}

func (o *offered) place(column string) int {
	return slices.IndexFunc(o.columns, func(name string) bool { return strings.EqualFold(name, column) })
}

// readOffered reads the rows with which those of an INSERT may clash, and prepares to find the new ones.
func (r *reading) readOffered(ctx context.Context, t target) error {
	s, clashes := r.sheet(t.table), !r.onlyDoes(sqltree.Insert)
	r.steadiness = steady
	r.describeOffered(t)
	// Where only INSERT takes the clause, it alters what the server reports, and so is the last resort.
	returns := r.syntax.UpdateReturning && r.tap(t)
	if returns {
		r.finders = append(r.finders, r.findByReturned)
		if !clashes {
			return nil
		}
	}
	generated := s.generatesKey() && r.mayGenerate(s)
	simple := !clashes && r.offered.count == 1 && !r.runsCode && r.write.Options.Empty() && r.write.Conflicts == nil
	if simple && generated && r.steadinessOf(t.table, r.valuesOf(0)...) > volatile {
		r.finders = append(r.finders, r.findByInsertID(s))
		return nil
	}
	searches, err := r.searches(ctx, s, clashes, generated)
	if err != nil {
		return err
	}
	for _, found := range searches {
		if err := r.searchBefore(ctx, s, found, simple, clashes); err != nil {
			return err
		}
		if !returns {
			r.finders = append(r.finders, func(ctx context.Context, _ engine.Result, visit func(undo.Row) error) error {
				return found(ctx, s.Columns, visit)
			})
		}
	}
	return r.findTheRest(ctx, t, len(searches) > 0, generated, clashes)
}

func (r *reading) valuesOf(row int) (values []sqltree.Node) {
	for _, value := range r.offered.rows[row] {
		// Only a call can alter the key that the server reports.
		for _, call := range sqltree.All[*sqltree.Call](value) {
			if len(call.Args) > 0 {
				values = append(values, call)
			}
		}
	}
	return values
}

// findTheRest sees to the rows that no search by values finds.
func (r *reading) findTheRest(ctx context.Context, t target, searched, generated, clashes bool) error {
	s, returns := r.sheet(t.table), r.returning != nil
	if clashes && !r.offered.covered {
		err := r.findInWholeTable(ctx, s, true)
		// With a large table the counts may still show that no other row was met.
		if _, tooLarge := errors.AsType[unfoundError](err); !tooLarge || !searched && !generated && !returns {
			return err
		}
	}
	switch {
	case returns:
		return nil
	case generated:
		return r.findByCounter(ctx, s)
	case searched:
		return nil
	case !clashes && r.tap(t):
		r.finders = append(r.finders, r.findByReturned)
		return nil
	default:
		return r.findInWholeTable(ctx, s, clashes)
	}
}

// searchBefore notes the rows that a search finds before the statement. A simple INSERT would fail if there were any.
func (r *reading) searchBefore(ctx context.Context, s *sheet, find search, simple, clashes bool) error {
	if simple {
		return nil
	}
	var keys []undo.Row
	err := find(ctx, s.At(s.Key), func(key undo.Row) error {
		keys = append(keys, key)
		return nil
	})
	if err != nil {
		return err
	}
	return r.noteExisting(ctx, s, keys, clashes)
}

// mayGenerate reports whether some row leaves it to the table to make its key.
func (r *reading) mayGenerate(s *sheet) bool {
	place := r.offered.place(s.Columns[s.Key[0]].Name)
	return place < 0 || slices.ContainsFunc(r.offered.rows, func(row []sqltree.Expr) bool {
		return place >= len(row) || r.asksForDefault(row[place])
	})
}

// asksForDefault reports DEFAULT, NULL or zero, each of which may make a server generate a key.
func (r *reading) asksForDefault(value sqltree.Expr) bool {
	switch value := sqltree.Unwrap(value).(type) {
	case *sqltree.Literal:
		text := r.step.Shape.Tokens[value.Start].Text
		return value.Kind == sqltree.DefaultLiteral || value.Kind == sqltree.NullLiteral || strings.Trim(text, "'") == "0"
	case *sqltree.Param:
		q := r.pieces()
		q.copy(value)
		return len(q.Params) == 1 && (q.Params[0].Kind == engine.Null || q.Params[0].String() == "0")
	default:
		return false
	}
}

// searches returns one for each unique index whose values the statement gives, or for just one if nothing can clash.
func (r *reading) searches(ctx context.Context, s *sheet, clashes, generated bool) (found []search, err error) {
	r.offered.covered = true
	for _, index := range r.uniqueIndexes(s) {
		places := s.Places(index.Columns)
		if !clashes && (len(found) > 0 || places == nil || slices.ContainsFunc(s.At(places), func(c undo.Column) bool { return c.Nullable })) {
			continue
		}
		var find search
		switch {
		case places != nil && r.neverClashes(s, places, generated):
			continue
		case places == nil || slices.ContainsFunc(index.Columns, func(column string) bool { return r.offered.place(column) < 0 }):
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
		differs := len(index.Columns) != len(conflict.Keys) || slices.ContainsFunc(conflict.Keys, func(key sqltree.Order) bool {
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
