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
	for _, name := range ownNames(e) {
		var m match
		r.findAlias(Key(name.Parts[0]), in, &m)
		for _, c := range m.columns {
			if len(name.Parts) == 1 {
				r.use(c, key, Computed, name.Start)
			}
		}
	}
	r.give(key, e, in)
	return key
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

func (r *resolver) selection(s *sqltree.Select, outer *scope) (*Relation, *scope) {
	rel := r.relation()
	from := r.newFrom(outer, rel.Rows, s)
	all := from.addAll(s.From)
	in := from.scope
	r.items(s.Items, in, all, rel)
	from.finish()
	r.compute(in, rel.Rows, s.Where)
	r.compute(in, rel.Rows, s.Extras...)

	var keys []*Column
	for _, e := range s.GroupBy {
		switch key := r.positionKey(e, rel); {
		case key != nil:
			keys = append(keys, key)
		case e.Extent().Empty() && r.spend(len(rel.Columns)): // GROUP BY ALL
			keys = append(keys, rel.All()...)
		default:
			keys = append(keys, r.value(e, in))
		}
	}
	r.group(keys, rel.Rows, Grouped, s.Start)
	r.GroupKeys[s] = keys
	having := *in
	having.aliasesFirst = r.dialect.Grammar.HavingSeesAliases
	r.compute(&having, rel.Rows, s.Having)

	keys = nil
	for _, e := range s.DistinctOn {
		keys = append(keys, r.sortKey(e, in, rel))
	}
	if s.Distinct {
		keys = rel.All()
	}
	r.group(keys, rel.Rows, Grouped, s.Start)
	return rel, in
}

// items adds the columns of a list to rel. All are those that a plain star takes.
func (r *resolver) items(items []*sqltree.Item, in *scope, all *Relation, rel *Relation) {
	placed := true
	for _, item := range items {
		if !r.spend(1) {
			return
		}
		star, isStar := item.Value.(*sqltree.Star)
		switch {
		case !isStar:
			rel.Columns = append(rel.Columns, r.item(item, in))
			if !item.Alias.Empty() || rel.Columns[len(rel.Columns)-1].guessed {
				in.aliases = append(in.aliases, rel.Columns[len(rel.Columns)-1])
			}
			if placed {
				rel.Placed++
			}
		case star.Table.Empty():
			placed = r.expand(item, all, rel, placed)
		default:
			sources := r.starSources(star, in)
			placed = placed && len(sources) == 1
			for _, s := range sources {
				placed = r.expand(item, s.starred(), rel, placed)
			}
		}
	}
}

// expand adds the columns that a star takes to rel, and reports whether the position of the next one is certain.
func (r *resolver) expand(item *sqltree.Item, taken, rel *Relation, placed bool) bool {
	at := max(item.Start, item.Value.Extent().End-1)
	if !r.spend(len(taken.Columns)) {
		return false
	}
	for _, c := range taken.Columns {
		shown := r.copyOf(c, c.Name, at)
		shown.Item = item
		rel.Columns = append(rel.Columns, shown)
	}
	if placed {
		rel.Placed += taken.Placed
	}
	if taken.Rest != nil {
		if rel.Rest == nil {
			rel.Rest = &Column{Item: item}
		}
		r.use(taken.Rest, rel.Rest, Shown, at)
	}
	return placed && taken.Rest == nil && taken.Placed == len(taken.Columns)
}

func (r *resolver) item(item *sqltree.Item, in *scope) *Column {
	name, guessed := item.Alias.Last(), false
	if item.Alias.Empty() {
		name, guessed = r.implicitName(item.Value)
	}
	c := r.column(name)
	c.Item, c.guessed = item, guessed
	r.give(c, item.Value, in)
	if r.mayBeOperand(item) {
		m, _ := r.find(item.Alias, in)
		for _, other := range m.columns {
			r.use(other, c, Doubted, item.Alias.Start)
		}
	}
	return c
}

// implicitName returns the name of a column that has no alias.
func (r *resolver) implicitName(e sqltree.Expr) (name string, guessed bool) {
	switch value := sqltree.Unwrap(e).(type) {
	case *sqltree.Column:
		return value.Last(), sqltree.Node(value) != sqltree.Node(e)
	case *sqltree.Opaque:
		if !value.Empty() && r.Tree.Tokens[value.End-1].Kind != sqlscan.Symbol {
			return r.Tree.Tokens[value.End-1].Name(r.dialect), true // its last word may be an alias
		}
	}
	return "", false
}

// mayBeOperand reports whether an alias follows a lone word, which may be an operator that the dialect does not list.
func (r *resolver) mayBeOperand(item *sqltree.Item) bool {
	if item.Alias.Empty() || item.Alias.Start != item.Value.Extent().End || item.Value.Extent().Empty() {
		return false
	}
	tokens, last := r.Tree.Tokens, item.Alias.Start-1
	if tokens[last].Kind != sqlscan.Word || last > item.Start && tokens[last-1].Is(".") {
		return false
	}
	names := ownNames(item.Value)
	if len(names) == 0 {
		return false
	}
	word := names[len(names)-1]
	return word.Start == last && !slices.ContainsFunc(r.bound[word], func(c *Column) bool { return c.Def != nil })
}

func (r *resolver) values(v *sqltree.Values, in *scope) *Relation {
	rel := r.relation()
	for _, row := range v.Rows {
		for i, e := range row.Items {
			if i == len(rel.Columns) {
				rel.Columns = append(rel.Columns, r.column(""))
			}
			r.give(rel.Columns[i], e, in)
			if _, isStar := e.(*sqltree.Star); isStar && rel.Rest == nil {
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
