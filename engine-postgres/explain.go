package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/plan"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/probes"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// maxPlanLines bounds the lines of a plan that are read for findings.
const maxPlanLines = 20_000

func (c *conn) Probes() []engine.Probe { return probes.All() }

func (c *conn) Explain(ctx context.Context, stmt engine.Statement, analyze bool, sink engine.Sink) ([]engine.PlanStep, error) {
	step, rows, err := c.statementStep(ctx, &stmt, sink)
	if err != nil {
		return nil, err
	}
	text, qualified := planText{forward: step.Receiver}, planText{}
	step.Receiver, step.MaxRows, step.MayCopy = &text, maxPlanLines, false
	prefix, options := c.explainPrefix(analyze)
	step.SQL = prefix + stmt.SQL
	work := []wire.Step{step}
	if options {
		step.SQL, step.Receiver = "EXPLAIN (VERBOSE) "+stmt.SQL, &qualified
		work = append(work, step)
	}
	if err = c.guarded(ctx, &stmt, work...); err == nil && !errors.Is(text.stopped, engine.ErrStop) {
		err = text.stopped
	}
	if err != nil {
		return nil, c.outcome(ctx, rows, err)
	}
	return plan.Steps(text.lines, qualified.lines), nil
}

// explainPrefix also reports whether the server takes a list of options, which CockroachDB and Redshift do not.
// After such a list, the statement cannot pass for further options.
func (c *conn) explainPrefix(analyze bool) (prefix string, options bool) {
	options = c.wire.Parameter("crdb_version") == "" && !strings.HasPrefix(c.wire.Parameter("server_version"), "8.")
	switch {
	case options && analyze:
		return "EXPLAIN (ANALYZE) ", true
	case options:
		return "EXPLAIN (COSTS) ", true
	case analyze:
		return "EXPLAIN ANALYZE ", false
	default:
		return "EXPLAIN ", false
	}
}

// planText keeps the lines of a plan, even after the receiver that it forwards them to has had enough.
type planText struct {
	forward wire.Receiver
	stopped error
	lines   []string
}

func (p *planText) Columns(fields []wire.Field) error {
	if p.forward != nil {
		p.stopped = p.forward.Columns(fields)
	}
	return nil
}

func (p *planText) Row(row wire.Row) error {
	p.lines = append(p.lines, row.Text(0))
	if p.forward != nil && p.stopped == nil {
		p.stopped = p.forward.Row(row)
	}
	return nil
}
