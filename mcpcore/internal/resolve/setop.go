package resolve

import (
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

func (r *resolver) values(v *sqltree.Values, in *scope) *Relation {
	rel := r.relation()
	for _, row := range v.Rows {
		for i, e := range row.Items {
			if i == len(rel.Columns) {
				rel.Columns = append(rel.Columns, r.column(""))
			}
			r.give(rel.Columns[i], e, in)
			if r.spreads(e) && rel.Rest == nil {
				rel.Rest = &Column{}
			}
		}
	}
	if rel.Rest == nil {
		rel.Placed = len(rel.Columns)
	}
	return rel
}

func (r *resolver) setOperation(set *sqltree.SetOp, outer *scope, self *withTable) *Relation {
	var shown, compared []*Relation
	how := Grouped
	lastComparison := -1
	for i, operator := range set.Operators {
		if operator != sqltree.UnionAll {
			lastComparison = i
		}
		if operator > sqltree.Union {
			how = Intersected
		}
	}
	rows := &Column{}
	for i, body := range set.Branches {
		branch := r.body(body, outer, nil)
		r.use(branch.Rows, rows, Computed, body.Extent().Start)
		if i == 0 && self != nil {
			r.declareColumns(self, branch)
		}
		if i == 0 || set.Operators[i-1] != sqltree.Except {
			shown = append(shown, branch)
		}
		if lastComparison >= 0 && i <= lastComparison+1 {
			compared = append(compared, branch)
		}
	}
	rel := r.combine(shown, set.Start)
	rel.Rows = rows
	switch {
	case slices.Equal(compared, shown):
		r.group(rel.All(), rows, how, set.Start)
	case compared != nil:
		r.group(r.combine(compared, set.Start).All(), rows, how, set.Start)
	}
	return rel
}

// combine puts the columns of several results together by position, under the names of the first.
func (r *resolver) combine(branches []*Relation, at int) *Relation {
	first := branches[0]
	rel := &Relation{Placed: first.Placed}
	for _, branch := range branches {
		rel.Placed = min(rel.Placed, branch.Placed)
	}
	pool := &Column{}
	for _, branch := range branches {
		if len(branch.All()) > rel.Placed {
			r.use(r.unplaced(branch, rel.Placed, at), pool, Shown, at)
		}
	}
	for i, named := range first.Columns {
		if !r.spend(1) {
			return &Relation{}
		}
		c := r.column(named.Name)
		c.guessed, c.Combines = named.guessed, true
		rel.Columns = append(rel.Columns, c)
		if i >= rel.Placed {
			r.use(pool, c, Shown, at)
			continue
		}
		for _, branch := range branches {
			r.use(branch.Columns[i], c, Shown, at)
		}
	}
	if first.Rest != nil || len(first.Columns) == rel.Placed && pool.Inputs != nil {
		rel.Rest = pool
	}
	return rel
}
