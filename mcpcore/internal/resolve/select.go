package resolve

import (
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

func (r *resolver) selection(s *sqltree.Select, outer *scope) (*Relation, *scope) {
	rel := r.relation()
	from := r.newFrom(outer, rel.Rows, s)
	all := from.addAll(s.From)
	in := from.scope
	r.items(s.Items, in, all, rel)
	from.finish()
	r.compute(in, rel.Rows, s.Where)
	r.compute(in, rel.Rows, s.Extras...)
	if r.dialect.Grammar.HavingSeesAliases {
		r.bindWindowAliases(s, in, rel)
	}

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
	if s.Having != nil && r.dialect.Grammar.HavingSeesAliases {
		having.aliasesFirst, having.listed = true, r.listedBy(s, rel)
	}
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

// bindWindowAliases takes each name in a window for an alias too, as some servers do before they look at the tables.
func (r *resolver) bindWindowAliases(s *sqltree.Select, in *scope, rel *Relation) {
	windows := slices.Clone(s.Extras)
	for _, item := range s.Items {
		sqltree.Inspect(item.Value, func(n sqltree.Node) bool {
			if call, ok := n.(*sqltree.Call); ok && call.Windowed {
				windows = append(windows, call.Extras...)
			}
			_, isQuery := n.(*sqltree.Query)
			return !isQuery
		})
	}
	for _, window := range windows {
		r.useAliases(window, in, rel.Rows)
	}
}

// listedBy returns the columns that a query selects under their own names, or groups by.
// Where HAVING reads the result, any other name in it means a column of an outer query.
func (r *resolver) listedBy(s *sqltree.Select, rel *Relation) map[*Column]bool {
	listed := map[*Column]bool{}
	for _, c := range rel.Columns {
		for _, u := range c.Inputs {
			listed[u.From] = listed[u.From] || u.How == Shown && c.key == u.From.key && isNameOrStar(c.Item.Value)
		}
	}
	for _, e := range s.GroupBy {
		if name, ok := e.(*sqltree.Column); ok {
			for _, c := range r.bound[name] {
				listed[c] = true
			}
		}
	}
	return listed
}

func isNameOrStar(e sqltree.Expr) bool {
	switch e.(type) {
	case *sqltree.Column, *sqltree.Star:
		return true
	}
	return false
}

// spreads reports whether e ends in a star, as (value).* does, and so may give any number of columns.
func (r *resolver) spreads(e sqltree.Expr) bool {
	span := sqltree.Unwrap(e).Extent()
	return !span.Empty() && r.Tree.Tokens[span.End-1].Is("*")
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
		case !isStar && r.spreads(item.Value):
			placed = r.expand(item, &Relation{Rest: r.item(item, in)}, rel, placed)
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
	if _, isQuery := sqltree.Unwrap(item.Value).(*sqltree.Subquery); isQuery && item.Alias.Empty() {
		// A server names it after its text, or after its own column.
		c.guessed = true
		if i := slices.IndexFunc(c.Inputs, func(u *Use) bool { return u.How == Shown }); i >= 0 {
			c.key = c.Inputs[i].From.key
		}
	}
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
