package postgres

import (
	"context"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/plan"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.IndexTester = (*conn)(nil)

const findHypoPG = `SELECT pg_catalog.quote_ident(n.nspname) FROM pg_catalog.pg_extension e
JOIN pg_catalog.pg_namespace n ON n.oid = e.extnamespace WHERE e.extname = 'hypopg'`

// TestIndex uses HypoPG, whose indexes exist only in the memory of the session, and outlive a rollback.
func (c *conn) TestIndex(
	ctx context.Context, stmt engine.Statement, createIndex string,
) (before, after float64, err error) {
	var schema string
	find := wire.Step{SQL: findHypoPG, Receiver: wire.Each(func(row wire.Row) { schema = row.Text(0) })}
	if err := c.readCatalog(ctx, 0, find); err != nil || schema == "" {
		return 0, 0, err
	}
	step, _, err := c.statementStep(ctx, &stmt, nil)
	if err != nil {
		return 0, 0, err
	}
	step.SQL, step.MaxRows, step.MayCopy = "EXPLAIN (COSTS) "+stmt.SQL, maxPlanLines, false
	explain := func(cost *float64) []wire.Step {
		costed := step
		costed.Receiver = wire.Each(func(row wire.Row) { *cost = max(*cost, plan.TotalCost(row.Text(0))) })
		if stmt.Unbound > 0 {
			return genericPlan(&stmt, []wire.Step{costed})
		}
		return []wire.Step{costed}
	}
	var created, forgotten string
	create := wire.Step{SQL: "SELECT " + schema + ".hypopg_create_index($1)", Tag: &created}
	forget := wire.Step{SQL: "SELECT " + schema + ".hypopg_reset()", Tag: &forgotten}
	create.Params = []wire.Param{wire.Text(createIndex)}
	err = c.readBound(ctx, &stmt, &step, func() error {
		trial := slices.Concat(explain(&before), []wire.Step{{SQL: "SAVEPOINT trial"}, create}, explain(&after))
		trial[len(trial)-1].Sync = true
		return c.guarded(ctx, &stmt, append(trial, wire.Step{SQL: "ROLLBACK TO trial"}, forget)...)
	})
	if created != "" && forgotten == "" {
		c.wire.Close() // Later plans would use the index.
	}
	return before, after, c.failure(ctx, err)
}
