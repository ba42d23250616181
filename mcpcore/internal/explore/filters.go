package explore

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/resolve"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// A filter is a statement's test of a column against one given text.
type filter struct {
	resolve.Origin
	compare *sqltree.Compare
	// subject is name, or an expression of it such as lower(name).
	subject, value sqltree.Expr
	name           *sqltree.Column
}

func (f filter) isPattern() bool { return strings.HasSuffix(f.compare.Operator, "LIKE") }

// A filterReader finds the filters of one statement.
type filterReader struct {
	tree *sqltree.Tree
	// params are by the index of their marker's token.
	params map[int]engine.Value
}

// text returns what a literal or a parameter spells, if that is a text.
func (r filterReader) text(e sqltree.Expr) (string, bool) {
	switch e := sqltree.Unwrap(e).(type) {
	case *sqltree.Param:
		return r.params[e.Start].String(), r.params[e.Start].Kind == engine.Text
	case *sqltree.Literal:
		written := r.tree.Text(e)
		start := strings.IndexAny(written, `'"`)
		if e.Kind != sqltree.TextLiteral || start < 0 || start == len(written)-1 {
			return written, e.Kind == sqltree.TextLiteral
		}
		quote := written[start : start+1]
		return strings.ReplaceAll(written[start+1:len(written)-1], quote+quote, quote), true
	case *sqltree.Cast:
		return r.text(e.Value)
	case *sqltree.Call:
		if len(e.Args) == 1 {
			return r.text(e.Args[0]) // as in lower(?)
		}
	}
	return "", false
}

// filters returns the tests that a row passes only by holding some text. Their origins are yet to be bound.
func (r filterReader) filters() (found []filter) {
	sqltree.Inspect(r.tree.Root, func(n sqltree.Node) bool {
		if compare, ok := n.(*sqltree.Compare); ok && !compare.Not {
			found = append(found, r.filtersOf(compare)...)
		}
		_, negated := n.(*sqltree.Not)
		return !negated
	})
	return found
}

func (r filterReader) filtersOf(c *sqltree.Compare) (found []filter) {
	subject, values := c.Left, c.Right
	switch c.Operator {
	case "=":
		if _, reversed := r.text(c.Left); reversed {
			subject, values = c.Right[0], []sqltree.Expr{c.Left}
		}
	case "LIKE", "ILIKE":
		values = values[:1]
	case "IN":
	default:
		return nil
	}
	values = slices.DeleteFunc(slices.Clone(values), func(value sqltree.Expr) bool {
		_, isText := r.text(value)
		return !isText
	})
	if len(values) == 0 {
		return nil
	}
	names := sqltree.All[*sqltree.Column](subject)
	if len(names) != 1 || sqltree.All[*sqltree.Query](subject) != nil {
		return nil
	}
	for _, value := range values {
		found = append(found, filter{compare: c, subject: subject, value: value, name: names[0]})
	}
	return found
}

// originOf returns the one column of a table or a view that a name shows.
func originOf(bound *resolve.Result, name *sqltree.Column) (resolve.Origin, bool) {
	var origins []resolve.Origin
	for _, column := range bound.Bound(name) {
		origins = append(origins, column.Origins()...)
	}
	origins = slices.Compact(origins)
	if len(origins) != 1 {
		return resolve.Origin{}, false
	}
	return origins[0], true
}

// looksUpKey reports whether a statement reads one table, and gives values for all of a unique key of it.
func looksUpKey(bound *resolve.Result) bool {
	if len(bound.Sources) != 1 || bound.Sources[0].Table == nil || bound.Sources[0].Select == nil {
		return false
	}
	given := givenColumns(bound, bound.Sources[0].Select.Where)
	return slices.ContainsFunc(bound.Sources[0].Table.Indexes, func(index engine.Index) bool {
		missing := slices.ContainsFunc(index.Columns, func(name string) bool { return !slices.Contains(given, name) })
		return index.Unique && index.Where == "" && len(index.Columns) > 0 && !missing
	})
}

// givenColumns names the columns that a condition requires to equal something.
func givenColumns(bound *resolve.Result, condition sqltree.Expr) (names []string) {
	switch e := sqltree.Unwrap(condition).(type) {
	case *sqltree.And:
		for _, term := range e.Terms {
			names = append(names, givenColumns(bound, term)...)
		}
	case *sqltree.Compare:
		if e.Not || e.Operator != "=" && e.Operator != "IN" {
			return nil
		}
		for _, side := range append([]sqltree.Expr{e.Left}, e.Right...) {
			name, isName := sqltree.Unwrap(side).(*sqltree.Column)
			if origin, ok := originOf(bound, name); isName && ok {
				names = append(names, origin.Column.Name)
			}
		}
	}
	return names
}

// aggregates are the usual functions that make a zero or a NULL out of no rows.
var aggregates = engine.NewWords("COUNT COUNT_BIG SUM TOTAL AVG MIN MAX ARRAY_AGG STRING_AGG GROUP_CONCAT LISTAGG")

func isAggregate(call *sqltree.Call) bool { return aggregates[strings.ToUpper(call.Name.Last())] }
