package resolve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// expr binds the names in e as inputs of to, and returns what a parameter that is compared with e would meet.
// How applies if e is a plain column or subquery. The columns inside any other expression are computed with.
func (r *resolver) expr(e sqltree.Node, in *scope, to *Column, how How) Meeting {
	if e == nil || r.err != nil {
		return Meeting{}
	}
	switch e := e.(type) {
	case *sqltree.Column:
		return meetingOf(r.reference(e, in, to, how))
	case *sqltree.Literal:
		return Meeting{Type: literalType(e)}
	case *sqltree.Star:
		for _, s := range r.starSources(e, in) {
			r.useRow(s, to, packed(how), e.Start)
		}
	case *sqltree.Subquery:
		return r.subquery(e, in, to, how)
	case *sqltree.Row:
		if len(e.Items) == 1 {
			return r.expr(e.Items[0], in, to, how)
		}
		r.compute(in, to, e.Items...)
	case *sqltree.Cast:
		return r.cast(e, in, to, how)
	case *sqltree.Call:
		return r.call(e, in, to, how)
	case *sqltree.Compare:
		r.compare(e, in, to)
		return Meeting{Type: engine.NumberType}
	case *sqltree.Operation:
		return r.operation(e, in, to)
	case *sqltree.Case:
		return r.choice(e, in, to)
	case *sqltree.And:
		r.compute(in, to, e.Terms...)
	case *sqltree.Or:
		r.compute(in, to, e.Terms...)
	case *sqltree.Not:
		r.compute(in, to, e.Term)
	case *sqltree.Opaque:
		for _, part := range e.Parts {
			r.markOpen(part)
			r.expr(part, in, to, Computed)
		}
	case *sqltree.Query:
		r.useResult(r.query(e, in), to, Computed, e.Start)
	case *sqltree.Write:
		r.useResult(r.write(e, in), to, Computed, e.Start)
	}
	return Meeting{}
}

func meetingOf(c *Column) Meeting {
	if c == nil {
		return Meeting{}
	}
	return Meeting{Type: c.Type, Column: c}
}

// compute binds expressions whose values go into a computation, and returns the first type that one has.
func (r *resolver) compute(in *scope, to *Column, list ...sqltree.Expr) (first Meeting) {
	for _, e := range list {
		if m := r.expr(e, in, to, Computed); first.Type == "" {
			first = m
		}
	}
	return first
}

// value returns a new column for an expression.
func (r *resolver) value(e sqltree.Expr, in *scope) *Column {
	c := &Column{}
	r.give(c, e, in)
	return c
}

// give makes an expression one of those that give a column its values.
func (r *resolver) give(c *Column, e sqltree.Expr, in *scope) {
	known := len(c.Inputs)
	m := r.expr(e, in, c, Shown)
	c.Type = cmp.Or(c.Type, m.Type)
	c.Computes = c.Computes || !slices.ContainsFunc(c.Inputs[known:], func(u *Use) bool { return u.How == Shown })
	if _, constant := e.(*sqltree.Literal); !constant {
		c.values = append(c.values, e)
	}
}

func (r *resolver) useResult(rel *Relation, to *Column, how How, at int) {
	r.use(rel.Rows, to, Computed, at)
	for _, c := range rel.All() {
		r.use(c, to, how, at)
	}
}

func (r *resolver) subquery(e *sqltree.Subquery, in *scope, to *Column, how How) Meeting {
	if e.Exists {
		r.use(r.query(withoutStars(e.Query), in).Rows, to, Computed, e.Start)
		return Meeting{}
	}
	rel := r.query(e.Query, in)
	r.useResult(rel, to, how, e.Start)
	if len(rel.Columns) != 1 {
		return Meeting{}
	}
	return meetingOf(rel.Columns[0])
}

// withoutStars returns the query of EXISTS without the stars of its list, where nothing looks at those.
func withoutStars(q *sqltree.Query) *sqltree.Query {
	s, ok := q.Body.(*sqltree.Select)
	if !ok || s.Distinct || s.DistinctOn != nil || s.GroupBy != nil || q.OrderBy != nil {
		return q
	}
	query, body := *q, *s
	body.Items = slices.DeleteFunc(slices.Clone(s.Items), func(item *sqltree.Item) bool {
		_, isStar := item.Value.(*sqltree.Star)
		return isStar
	})
	query.Body = &body
	return &query
}

// cast counts a whole row that is turned into text as still packed.
func (r *resolver) cast(e *sqltree.Cast, in *scope, to *Column, how How) Meeting {
	r.pack(e.Value, in, to, how)
	return Meeting{Type: strings.ToLower(r.Tree.Text(e.Type))}
}

// pack binds the argument of something that only wraps it. A whole row stays packed, and a column is computed with.
func (r *resolver) pack(e sqltree.Expr, in *scope, to *Column, how How) Meeting {
	if packed(how) != Packed {
		return r.expr(e, in, to, Computed)
	}
	known := len(to.Inputs)
	m := r.expr(e, in, to, Shown)
	if !r.spend(len(to.Inputs) - known) {
		return m
	}
	for _, u := range to.Inputs[known:] {
		if u.How == Shown {
			u.How, to.Type = Computed, ""
		}
	}
	return m
}

func (r *resolver) call(e *sqltree.Call, in *scope, to *Column, how How) Meeting {
	name := upperName(e)
	if in.listed != nil { // inside an aggregate a name is a table's again, and any function may be one
		inner := *in
		inner.aliasesFirst = false
		if aggregates[name] && len(e.Name.Parts) == 1 {
			inner.listed = nil
		}
		in = &inner
	}
	if parts := e.Name.Parts; len(parts) > 1 { // perhaps a method of a column
		owner := sqltree.Name{Span: e.Name.Span, Parts: parts[:len(parts)-1]}
		m, _ := r.find(owner, in)
		for _, c := range m.columns {
			r.use(c, to, Computed, owner.Start)
		}
	}
	r.compute(in, to, e.Extras...)
	if counts(name) && len(e.Args) == 1 && len(e.Name.Parts) == 1 {
		if star, ok := e.Args[0].(*sqltree.Star); !ok || !star.Table.Empty() {
			r.expr(e.Args[0], in, to, Counted)
		}
		return Meeting{Type: engine.NumberType}
	}
	packs := r.dialect.Privacy.Packers[name] && !e.Distinct && len(e.Name.Parts) == 1
	var first Meeting
	for _, arg := range e.Args {
		var m Meeting
		if packs {
			m = r.pack(arg, in, to, how)
		} else {
			m = r.expr(arg, in, to, Computed)
		}
		if first.Type == "" {
			first = m
		}
	}
	return r.callType(name, e.Args, first)
}

var aggregates = engine.NewWords("AVG COUNT MAX MIN SUM")

// counts goes by whole names, since a function of the user's own, such as count_words, may return anything.
func counts(function string) bool { return function == "COUNT" || function == "COUNT_BIG" }

func (r *resolver) choice(e *sqltree.Case, in *scope, to *Column) Meeting {
	subject := r.expr(e.Subject, in, to, Computed)
	r.meet(e.Subject, r.compute(in, to, e.Tests...))
	if e.Subject != nil {
		for _, test := range e.Tests {
			r.meet(test, subject)
		}
	}
	result := r.compute(in, to, e.Results...)
	r.meet(e, result)
	return Meeting{Type: result.Type}
}

// starSources returns the sources whose columns a star takes.
func (r *resolver) starSources(star *sqltree.Star, in *scope) []*Source {
	if !r.spend(1 + len(in.sources) + len(in.possible)) {
		return nil
	}
	if star.Table.Empty() {
		for s := in; s != nil; s = s.outer {
			if len(s.sources)+len(s.possible) > 0 {
				return slices.Concat(s.sources, s.possible)
			}
		}
		return nil
	}
	if found := r.labelled(star.Table.Last(), in); found != nil {
		return found
	}
	return slices.Clone(r.Sources) // an alias that was not seen, or else a column of a composite type
}
