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
