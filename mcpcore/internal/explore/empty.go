package explore

import (
	"bytes"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/resolve"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

const (
	// hintTime bounds all that is done to explain one answer.
	hintTime = 600 * time.Millisecond
	// So many filters are tried, and so many columns described.
	maxFilters, maxHints = 8, 3
)

// An Answer is a sink that notes whether a result holds anything but zeros and NULLs.
type Answer struct {
	engine.Sink
	hasRows, hasContent bool
}

// Row passes a row on.
func (a *Answer) Row(values []engine.Value) error {
	a.hasRows = true
	a.hasContent = a.hasContent || slices.ContainsFunc(values, isContent)
	return a.Sink.Row(values)
}

func isContent(v engine.Value) bool {
	isZero := v.Kind != engine.Binary && bytes.HasPrefix(v.Bytes, []byte("0")) && len(bytes.Trim(v.Bytes, "0.")) == 0
	return v.Kind != engine.Null && !isZero
}

// Explain returns a hint if the answer is empty, and its statement asks a column for a text that it does not hold.
// It is quick, and whatever goes wrong only costs the hint.
func (a *Answer) Explain(ctx context.Context, lease *conns.Lease, stmt conns.Checked) string {
	if a.hasContent || !mentionsText(stmt) {
		return ""
	}
	e := explainer{session: newSession(lease), stmt: stmt, hasRows: a.hasRows}
	tree, err := sqltree.Parse(stmt.Shape, e.dialect)
	if err != nil || a.hasRows && !slices.ContainsFunc(sqltree.All[*sqltree.Call](tree.Root), isAggregate) {
		return ""
	}
	e.filterReader = filterReader{tree, map[int]engine.Value{}}
	for token, position := range sqlscan.MarkerPositions(tree.Tokens, e.dialect) {
		e.params[token] = stmt.Params[position]
	}
	filters := e.filters()
	if _, isQuery := tree.Root.(*sqltree.Query); !isQuery || len(filters) == 0 || e.knownToLookUpKey(ctx) {
		return ""
	}
	ctx, cancel := withShare(ctx, 0.5)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, hintTime)
	defer stop()
	return e.explain(ctx, filters)
}

func mentionsText(stmt conns.Checked) bool {
	return slices.ContainsFunc(stmt.Params, func(v engine.Value) bool { return v.Kind == engine.Text }) ||
		slices.ContainsFunc(stmt.Shape.Tokens, func(t sqlscan.Token) bool { return t.Kind == sqlscan.String })
}

type explainer struct {
	session
	filterReader
	stmt conns.Checked
	// hasRows says that the answer is zeros and NULLs.
	hasRows bool
}

// knownToLookUpKey goes by the tables as they were last seen, so that a lookup which finds nothing sends nothing more.
func (e explainer) knownToLookUpKey(ctx context.Context) bool {
	cache := e.lease.Catalog().Cache
	bound, err := resolve.Statement(ctx, e.tree, func(_ context.Context, table *sqltree.Table) (*engine.Table, error) {
		return cache.LastSeen(table.Name.Object()), nil
	})
	return err == nil && looksUpKey(bound)
}

func (e explainer) explain(ctx context.Context, filters []filter) string {
	bound, err := resolve.Statement(ctx, e.tree, resolve.InCatalog(e.lease.Catalog()))
	if err != nil || looksUpKey(bound) {
		return ""
	}
	var hints []string
	var described []*engine.Column
	for _, f := range e.onTextColumns(ctx, bound, filters) {
		if len(hints) == maxHints || !e.canGoOn(ctx) {
			break
		}
		if slices.Contains(described, f.Column) {
			continue
		}
		if hint := e.describe(ctx, f); hint != "" {
			hints, described = append(hints, hint), append(described, f.Column)
		}
	}
	return strings.Join(hints, " ")
}

// onTextColumns binds the filters, and keeps the first few that test text which may be shown.
func (e explainer) onTextColumns(ctx context.Context, bound *resolve.Result, filters []filter) (kept []filter) {
	for _, f := range filters {
		origin, ok := originOf(bound, f.name)
		if !ok || !slices.Contains([]class{classText, classJSON, classOther}, classOf(origin.Column)) {
			continue
		}
		masked, err := e.masked(ctx, origin.Table)
		if err != nil || len(kept) == maxFilters {
			break
		}
		if !slices.Contains(masked, origin.Column.Name) {
			f.Origin = origin
			kept = append(kept, f)
		}
	}
	return kept
}

// isOnlyCause reports whether the answer itself shows that no row passes the filter, which saves a second scan.
func (e explainer) isOnlyCause(f filter) bool {
	root := e.tree.Root.(*sqltree.Query)
	body, ok := root.Body.(*sqltree.Select)
	if !ok || root.With != nil || root.Unknown != nil || len(root.Extras)+len(body.Extras) > 0 || body.Having != nil {
		return false
	}
	if body.Limited || len(body.From) != 1 || sqltree.Unwrap(body.Where) != sqltree.Expr(f.compare) {
		return false
	}
	table, ok := body.From[0].(*sqltree.Table)
	if !ok || table.Only || table.Hinted || table.Reference != table.Name.Span {
		return false
	}
	if len(root.Limits) > 1 || len(root.Limits) == 1 && !e.isPlainLimit(root.Limits[0]) {
		return false
	}
	// Some functions give any number of rows, or none.
	for _, call := range sqltree.All[*sqltree.Call](root) {
		if !isAggregate(call) && (call.Start < f.compare.Start || call.Start >= f.compare.End) {
			return false
		}
	}
	return !e.hasRows || slices.ContainsFunc(body.Items, func(item *sqltree.Item) bool {
		return strings.EqualFold(e.tree.Text(item.Value), "count(*)")
	})
}

// isPlainLimit reports whether an amount is that of a LIMIT which lets a row through.
func (e explainer) isPlainLimit(amount sqltree.Expr) bool {
	count, err := strconv.Atoi(e.tree.Text(amount))
	return err == nil && count > 0 && e.tree.Tokens[amount.Extent().Start-1].Is("LIMIT")
}

// compose writes a query about a filter. The caller's own tokens are copied,
// so that the server reads them as it did before.
func (e explainer) compose(f filter, parts ...queryPart) query {
	c := sqlscan.NewComposer(e.stmt.Shape, e.stmt.Params, e.dialect)
	for _, part := range parts {
		part(c, f)
	}
	return query{c.String(), c.Params}
}

// A queryPart writes a piece of a query about a filter.
type queryPart func(*sqlscan.Composer, filter)

func plain(sql string) queryPart { return func(c *sqlscan.Composer, _ filter) { c.Text(sql) } }

// subject writes what the filter tests, as it reads in a query of the filter's table alone.
func (e explainer) subject(c *sqlscan.Composer, f filter) {
	span := f.subject.Extent()
	c.Copy(span.Start, f.name.Start)
	c.Text(" " + e.dialect.Quote(f.Column.Name))
	c.Copy(f.name.End, span.End)
}

// test writes what follows the subject in the filter.
func test(c *sqlscan.Composer, f filter) {
	if f.isPattern() {
		c.Copy(f.subject.Extent().End, f.compare.End)
		return
	}
	c.Text(" =")
	c.Copy(f.value.Extent().Start, f.value.Extent().End)
}
