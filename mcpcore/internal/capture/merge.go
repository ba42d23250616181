package capture

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// readMatched reads the rows of a MERGE's target that its source matches, and prepares to find the new ones.
func (r *reading) readMatched(ctx context.Context, t target) error {
	s, write := r.sheet(t.table), r.write
	if len(write.From) != 1 || write.Where == nil {
		return unfoundError{unproved.Why}
	}
	r.steadiness = min(steady, r.steadinessOfFilter(t, []sqltree.Source{t.source, write.From[0]}))
	matching := func(lock undo.Lock, all bool) (engine.Statement, error) {
		head, tail := r.session.Ends(r.label(t), lock, r.room.rows+1)
		q := r.newQuery()
		q.start(t, s, head)
		q.from(t, lock, t.source)
		if !all {
			q.Text(" WHERE EXISTS (SELECT 1 FROM")
			q.copy(write.From[0])
			q.Text(" WHERE")
			q.copy(write.Where)
			q.Text(")")
		}
		q.Text(tail)
		return q.statement(r.steadiness)
	}
	bySource := slices.ContainsFunc(write.Actions, func(action *sqltree.MergeAction) bool { return action.BySource })
	maxRows := r.room.rows + 1
	stmt, err := matching(lockFor(t.table, undo.LockKeys), bySource)
	if err != nil {
		return err
	}
	if err := r.session.Read(ctx, stmt, maxRows, r.enterForeseen(s, nil)); err != nil || !r.does(sqltree.Insert) {
		return err
	}
	switch {
	case r.mergeGeneratesKey(s):
		return r.findByCounter(ctx, s)
	case bySource || r.steadiness > volatile && !r.readsTarget(t):
		// The new rows are those that the same source now matches too.
		r.finders = append(r.finders, r.findByQuery(stmt, maxRows))
		return nil
	default:
		return r.findInWholeTable(ctx, s, false)
	}
}

func (r *reading) mergeGeneratesKey(s *sheet) bool {
	return s.generatesKey() && !slices.ContainsFunc(r.write.Actions, func(action *sqltree.MergeAction) bool {
		return action.Verb == sqltree.Insert &&
			(action.Columns == nil || placeAmong(action.Columns, s.Columns[s.Key[0]].Name) >= 0)
	})
}

func (r *reading) readsTarget(t target) bool {
	return slices.ContainsFunc(sqltree.All[*sqltree.Table](r.write), func(other *sqltree.Table) bool {
		return other != t.source && strings.EqualFold(other.Name.Last(), t.table.Name.Name)
	})
}
