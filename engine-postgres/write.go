package postgres

import (
	"context"
	_ "embed"
	"errors"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/vet"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var (
	//go:embed sql/catalog_changes.sql
	catalogChangesSQL string
	//go:embed sql/row_changes.sql
	rowChangesSQL string
)

// A failure inside a transaction would end it, so the engine's own steps run in a savepoint.
const savepoint = "any_db_mcp"

type tx struct {
	conn *conn
}

func (c *conn) Begin(ctx context.Context) (engine.Tx, error) {
	// A transaction cannot start over, so it has to know beforehand what the server lacks.
	if !c.probed {
		if err := c.probeGuards(ctx); err != nil {
			_ = c.rollBack(ctx)
			return nil, c.failure(ctx, err)
		}
	}
	c.kept = keptSettings{}
	t := &tx{conn: c}
	if err := t.begin(ctx); err != nil {
		return nil, c.failure(ctx, err)
	}
	return t, nil
}

func (t *tx) begin(ctx context.Context) (err error) {
	c := t.conn
	for range maxAttempts {
		if err = c.wire.Run(ctx, c.appendSearchPath([]wire.Step{{SQL: "BEGIN", Reuse: true}}, true)...); err == nil {
			break
		}
		if c.rollBack(ctx) != nil || !c.adapt(ctx, err) {
			break
		}
	}
	return err
}

func (t *tx) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (engine.Result, error) {
	c := t.conn
	step, rows, err := c.statementStep(ctx, &stmt, sink)
	if err != nil {
		return engine.Result{}, err
	}
	w := write{conn: c, stmt: &stmt, check: c.newCheck(&stmt, true)}
	step.Tag, step.Failure = &w.tag, &w.failure
	if stmt.Kind == engine.KindRead {
		step.MaxRows = rowLimit(stmt.MaxRows)
	}
	err = w.run(ctx, step)
	if stmt.Kind == engine.KindAdmin {
		c.wire.ForgetPrepared() // it may have run DEALLOCATE
		c.administered = true
	}
	result := engine.Result{AffectedRows: w.affectedRows()}
	if !c.wire.Broken() && !c.wire.InTransaction() {
		// Only a statement that got past the gate can end the transaction.
		result.Committed = w.tag == "COMMIT"
		if beginErr := t.begin(ctx); beginErr != nil {
			c.wire.Close()
		}
	}
	if err == nil {
		err = rows.finish(ctx)
	}
	return result, c.outcome(ctx, rows, err)
}

// A write is one statement inside a transaction.
type write struct {
	conn  *conn
	stmt  *engine.Statement
	check *vet.Check

	tag     string
	failure error
	// catalogChanges and rowChanges are what the statement added to the session's statistics.
	catalogChanges, rowChanges int64
}

func (w *write) run(ctx context.Context, step wire.Step) (err error) {
	for range maxAttempts {
		if err = w.try(ctx, step); !w.check.Outdated(err) {
			break
		}
		if err := w.conn.cleanUp(ctx, wire.Step{SQL: "ROLLBACK TO " + savepoint}, wire.Step{SQL: "RELEASE " + savepoint}); err != nil {
			return err
		}
	}
	if wire.Refused(err, "26000") {
		w.conn.wire.ForgetPrepared()
	}
	if err == nil && w.catalogChanges != 0 {
		return w.refuseSchemaChange(ctx)
	}
	return err
}

func (w *write) try(ctx context.Context, step wire.Step) error {
	c := w.conn
	steps := c.appendSettings(make([]wire.Step, 0, 10), c.wanted(w.stmt))
	if w.check != nil {
		proof, err := w.check.Clear(func(step wire.Step) error { return c.wire.Run(ctx, append(steps, step)...) })
		if err != nil {
			return err
		}
		steps = append(steps, wire.Step{SQL: "SAVEPOINT " + savepoint, Reuse: true}, proof, wire.Step{SQL: "RELEASE " + savepoint, Reuse: true})
	}
	work := []wire.Step{step}
	if w.stmt.Vet != nil && w.stmt.Kind != engine.KindAdmin && c.has(guardCatalogWatch) {
		work = measured(work, catalogChangesSQL, &w.catalogChanges)
	}
	if w.countsByStatistics() {
		work = measured(work, rowChangesSQL, &w.rowChanges)
	}
	err := c.wire.Run(ctx, append(steps, work...)...)
	if errors.Is(err, engine.ErrStop) {
		return w.afterStop()
	}
	return err
}

// afterStop finds out whether a statement went on to succeed after the sink had had enough.
func (w *write) afterStop() error {
	switch {
	case w.failure != nil:
		return w.failure
	case w.conn.wire.Broken():
		return wire.ErrClosed
	default:
		return nil
	}
}

// measured surrounds work with a query for a counter, and stores by how much it grew.
func measured(work []wire.Step, sql string, growth *int64) []wire.Step {
	var before int64
	first := wire.Step{SQL: sql, Reuse: true, Receiver: wire.Each(func(row wire.Row) { before = row.Int(0) })}
	last := wire.Step{SQL: sql, Reuse: true, Receiver: wire.Each(func(row wire.Row) { *growth = row.Int(0) - before })}
	return append(append([]wire.Step{first}, work...), last)
}

// countsByStatistics reports a statement such as WITH d AS (DELETE …) SELECT …,
// for which the server reports only the rows returned.
func (w *write) countsByStatistics() bool {
	verb := w.stmt.Verb
	return w.stmt.Kind == engine.KindWrite && (verb == "SELECT" || verb == "VALUES" || verb == "TABLE") && w.conn.has(guardCatalogWatch)
}

func (w *write) affectedRows() int64 {
	if w.countsByStatistics() {
		return w.rowChanges
	}
	return affectedRows(w.stmt, w.tag)
}

func affectedRows(stmt *engine.Statement, tag string) int64 {
	if stmt.Kind == engine.KindRead {
		return 0
	}
	count, _ := strconv.ParseInt(tag[strings.LastIndexByte(tag, ' ')+1:], 10, 64)
	return count
}

// refuseSchemaChange dooms the transaction, unless the operator vouches for a routine that the statement ran.
func (w *write) refuseSchemaChange(ctx context.Context) error {
	c := w.conn
	vouched, err := vet.Vouched(w.stmt.Vet, w.check, func(step wire.Step) error { return c.wire.Run(ctx, step) })
	if vouched && err == nil {
		return nil
	}
	// The failure is the point: whatever the caller does next, the server will not commit.
	if err := c.wire.Run(context.WithoutCancel(ctx), wire.Step{SQL: "SELECT 'any-db-mcp refused a schema change'::int"}); !wire.Refused(err, "22P02") {
		c.wire.Close()
	}
	return engine.Errorf(engine.CodeRefused, "the statement changed the schema or the server's catalog, itself or through a trigger or function, and cannot be committed").
		WithHint("That needs PERMISSION_MODE=full, or the function's name in ALLOW_FUNCTIONS.")
}

func (t *tx) Commit(ctx context.Context) error {
	c := t.conn
	var tag string
	// Not prepared: nothing that the transaction did may keep this from running.
	steps := c.ending("COMMIT", &tag)
	steps[0].Reuse = false
	err := c.wire.Run(ctx, steps...)
	_ = c.rollBack(ctx)
	refusal, refused := errors.AsType[*wire.StepError](err)
	switch {
	case tag == "COMMIT":
		return nil
	case tag == "ROLLBACK":
		return engine.Errorf(engine.CodeSQL, "the transaction was rolled back, because one of its statements failed")
	case refused && !c.wire.Broken() && refusal.Code != "40003" && !strings.HasPrefix(refusal.Code, "08"):
		failure := serverError(refusal.PgError)
		failure.Code, failure.Err = engine.CodeSQL, errors.Join(err, ctx.Err())
		return failure
	case refused && ctx.Err() == nil:
		return engine.ConnectionError(err)
	default:
		return c.failure(ctx, err)
	}
}

func (t *tx) Rollback(ctx context.Context) error {
	if err := t.conn.rollBack(ctx); err != nil {
		return lostConnection(err)
	}
	return nil
}
