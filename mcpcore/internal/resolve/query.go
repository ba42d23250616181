package resolve

import (
	"slices"
	"strconv"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

func (r *resolver) query(q *sqltree.Query, outer *scope) *Relation { return r.queryOf(q, outer, nil) }

// queryOf binds a query. If it is the body of a name from WITH, then self learns its columns from the first branch.
func (r *resolver) queryOf(q *sqltree.Query, outer *scope, self *withTable) *Relation {
	if !r.spend(1) {
		return r.relation()
	}
	outer = r.with(q.With, outer)
	known := len(r.Sources)
	var rel *Relation
	var in *scope
	if body, ok := q.Body.(*sqltree.Select); ok {
		rel, in = r.selection(body, outer)
	} else {
		rel = r.body(q.Body, outer, self)
		in = &scope{outer: outer, aliases: rel.Columns}
		if q.Unknown != nil {
			in.possible = slices.Clone(r.Sources[known:])
		}
	}
	r.tail(&q.Tail, in, rel)
	return rel
}

func (r *resolver) body(body sqltree.Node, outer *scope, self *withTable) *Relation {
	rel := r.relation()
	switch body := body.(type) {
	case *sqltree.Select:
		rel, _ = r.selection(body, outer)
	case *sqltree.Query:
		rel = r.queryOf(body, outer, self)
	case *sqltree.Write:
		rel = r.write(body, outer)
	case *sqltree.SetOp:
		rel = r.setOperation(body, outer, self)
	case *sqltree.Values:
		rel = r.values(body, outer)
	case *sqltree.Opaque:
		r.unknown(body, &scope{outer: outer}, rel)
	}
	return rel
}

func (r *resolver) tail(t *sqltree.Tail, in *scope, rel *Relation) {
	for _, order := range t.OrderBy {
		r.use(r.sortKey(order.Value, in, rel), rel.Rows, Computed, order.Start)
	}
	r.compute(in, rel.Rows, t.Limits...)
	r.meetAll(t.Limits, Meeting{Type: engine.NumberType})
	r.compute(in, rel.Rows, t.Extras...)
	r.unknown(t.Unknown, in, rel)
}

// unknown assumes the worst of clauses that are not known: that they compute with every column in sight.
func (r *resolver) unknown(o *sqltree.Opaque, in *scope, rel *Relation) {
	if o == nil {
		return
	}
	from := r.newFrom(in.outer, rel.Rows, nil)
	in = &scope{outer: in.outer, possible: slices.Concat(in.sources, in.possible), aliases: in.aliases}
	for _, part := range o.Parts {
		if source, ok := part.(sqltree.Source); ok {
			from.add(source)
		}
	}
	in.possible = slices.Concat(in.possible, from.scope.sources, from.scope.possible)
	from.finish()
	for _, part := range o.Parts {
		r.expr(part, in, rel.Rows, Computed)
	}
	for _, s := range in.possible {
		r.useRow(s, rel.Rows, Computed, o.Start)
	}
	rel.Rest, rel.Placed = r.unplaced(rel, 0, o.Start), 0
	r.use(rel.Rest, rel.Rows, Computed, o.Start)
}

// sortKey returns the column that a key of ORDER BY or DISTINCT ON stands for. A name of the result comes first.
func (r *resolver) sortKey(e sqltree.Expr, in *scope, rel *Relation) *Column {
	if key := r.positionKey(e, rel); key != nil {
		return key
	}
	key := &Column{}
	if !r.spend(len(rel.Columns) / 4) {
		return key
	}
	if name, ok := e.(*sqltree.Column); ok && len(name.Parts) == 1 {
		for _, c := range rel.Columns {
			if r.sameName(c.Name, name.Last()) && !c.guessed {
				r.use(c, key, Shown, name.Start)
				r.bound[name] = append(r.bound[name], c)
			}
		}
		if key.Inputs != nil {
			return key
		}
	}
	// Inside an expression, servers differ on whether the result or a table comes first.
	r.useAliases(e, in, key)
	r.give(key, e, in)
	return key
}

// useAliases computes with each column of the result that a name in e may mean.
func (r *resolver) useAliases(e sqltree.Expr, in *scope, to *Column) {
	for _, name := range ownNames(e) {
		var m match
		r.findAlias(Key(name.Parts[0]), in, &m)
		for _, c := range m.columns {
			if len(name.Parts) == 1 {
				r.use(c, to, Computed, name.Start)
			}
		}
	}
}

// ownNames returns the names in e that lie outside its subqueries.
func ownNames(e sqltree.Expr) (names []*sqltree.Column) {
	sqltree.Inspect(e, func(n sqltree.Node) bool {
		if name, ok := n.(*sqltree.Column); ok {
			names = append(names, name)
		}
		_, isQuery := n.(*sqltree.Query)
		return !isQuery
	})
	return names
}

// positionKey returns the column of the result that e may give the number of, or nil if e is no number.
func (r *resolver) positionKey(e sqltree.Expr, rel *Relation) *Column {
	at := e.Extent().Start
	for {
		operation, ok := sqltree.Unwrap(e).(*sqltree.Operation)
		if !ok || len(operation.Operands) != 1 {
			break
		}
		e = operation.Operands[0]
	}
	switch e := sqltree.Unwrap(e).(type) {
	case *sqltree.Param:
		return r.unplaced(rel, 0, at)
	case *sqltree.Literal:
		if r.Tree.Tokens[e.End-1].Kind != sqlscan.Number {
			return nil
		}
		n, err := strconv.Atoi(r.Tree.Text(e))
		if err != nil || n < 1 {
			return r.unplaced(rel, 0, at)
		}
		if n > rel.Placed {
			return r.unplaced(rel, rel.Placed, at)
		}
		return rel.Columns[n-1]
	}
	return nil
}
