// Package explore learns what tables hold: the profile of their columns, the places where a value is stored,
// and why a query found nothing. Each of its queries passes the same checks as a caller's own.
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
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/gate"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

const (
	// maxValueBytes is how much of one value is read.
	maxValueBytes = 1 << 20
	// timerLead lets the server's own timer stop a query, which is gentler than a cancellation.
	timerLead = 25 * time.Millisecond
)

// FilteredRows is what to say of figures from a table with [engine.Table.RowsFiltered].
const FilteredRows = "Row security may hide rows from this account."

// A session sends the package's queries.
type session struct {
	lease   *conns.Lease
	dialect *engine.Dialect
}

func newSession(lease *conns.Lease) session { return session{lease, lease.Conn.Dialect()} }

// each gives every row of a query to visit, and ends with the context.
func (s session) each(ctx context.Context, sql string, params []engine.Value, visit engine.RowFunc) error {
	if err := ctx.Err(); err != nil {
		return engine.ContextError(err)
	}
	stmt, err := s.lease.Check(ctx, sql, params, gate.Query)
	if err != nil {
		return err
	}
	stmt.MaxCellBytes = maxValueBytes
	if deadline, ok := ctx.Deadline(); ok {
		stmt.Timeout = min(stmt.Timeout, max(time.Until(deadline)-timerLead, time.Millisecond))
	}
	return s.lease.Scrub(s.lease.Read(ctx, stmt, visit))
}

// rows returns the whole of a short result.
func (s session) rows(ctx context.Context, sql string, params ...engine.Value) (rows [][]engine.Value, err error) {
	err = s.each(ctx, sql, params, func(values []engine.Value) error {
		rows = append(rows, cloneAll(values))
		return nil
	})
	return rows, err
}

// count returns the one number that a query gives.
func (s session) count(ctx context.Context, sql string) (n int64, err error) {
	err = s.each(ctx, sql, nil, func(values []engine.Value) error {
		n = whole(values[0])
		return nil
	})
	return n, err
}

// firstRows returns a query for at most n rows. Rest is what follows its SELECT.
func (s session) firstRows(n int, rest string) string {
	head, tail := sqlscan.FirstRows(n, s.dialect)
	return "SELECT" + head + " " + rest + tail
}

// canGoOn reports whether other queries may follow one that failed.
func (s session) canGoOn(ctx context.Context) bool { return ctx.Err() == nil && s.lease.Conn.Usable() }

// masked names the columns of a table that must be neither read nor tested.
func (s session) masked(ctx context.Context, table *engine.Table) ([]string, error) {
	masked, err := s.lease.MaskedColumns(ctx, []engine.Table{*table})
	return masked[table.Name], err
}

// withShare returns a context that has this share of the time that is left.
func withShare(ctx context.Context, share float64) (context.Context, context.CancelFunc) {
	deadline, ok := ctx.Deadline()
	if !ok {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, time.Duration(float64(time.Until(deadline))*share))
}

func timedOut(err error) bool { return conns.CodeOf(err) == engine.CodeTimeout }

// apply fills a template of [engine.Exploring].
func apply(template, operand string) string { return strings.ReplaceAll(template, "{}", operand) }

func whole(count engine.Value) int64 {
	n, _ := strconv.ParseInt(count.String(), 10, 64) // a NULL counts as none
	return n
}

func clone(v engine.Value) engine.Value {
	v.Bytes = bytes.Clone(v.Bytes)
	v.Items = cloneAll(v.Items)
	return v
}

func cloneAll(values []engine.Value) []engine.Value {
	copies := slices.Clone(values)
	for i := range copies {
		copies[i] = clone(copies[i])
	}
	return copies
}
