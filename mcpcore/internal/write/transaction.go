package write

import (
	"context"
	"errors"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
)

// A transaction is one run of a plan.
type transaction struct {
	*plan
	tx engine.Tx
	// trial is nil for a plain run.
	trial   *trial
	outcome Outcome
	// counted is the number of rows that DML has changed. DDL may report rows that it only moved.
	counted int64
	// kept is the number of steps that the server has committed on its own.
	kept int
	// sent is the number of steps that have been sent.
	sent int
	// failedPastCommit is set when a step made the server commit and then failed, so that part of its work may remain.
	failedPastCommit bool
}

func (p *plan) transact(ctx context.Context, trial *trial) (*Outcome, error) {
	var tx engine.Tx
	err := p.reach(ctx, func(ctx context.Context) (err error) {
		tx, err = p.lease.Conn.Begin(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	p.lease.NoRetry()
	t := transaction{plan: p, tx: tx, trial: trial}
	if err = t.runSteps(ctx); err != nil {
		return &t.outcome, t.abort(ctx, err)
	}
	return &t.outcome, t.commit(ctx)
}

func (t *transaction) runSteps(ctx context.Context) error {
	irrevocable := slices.ContainsFunc(t.Steps, t.mayCommit) || t.irrevocable() != ""
	if irrevocable {
		if err := t.record(nil); err != nil {
			return err
		}
	}
	if !irrevocable && !t.lease.Conn.Dialect().MixedStorage {
		t.lease.Tentative()
	}
	for i := range t.Steps {
		if err := t.runStep(ctx, i); err != nil {
			t.outcome.FailedAt = &i
			return err
		}
	}
	switch {
	case t.trial != nil && !t.trial.harmless():
		return errTried
	case t.kept == len(t.Steps):
		return nil
	case ctx.Err() != nil || irrevocable:
		return ctx.Err()
	default:
		return t.record(new(t.outcome.Rows))
	}
}

func (t *transaction) runStep(ctx context.Context, i int) (err error) {
	t.sent++
	var result engine.Result
	if t.trial != nil {
		result, err = t.trial.exec(ctx, t, i)
	} else {
		result, err = t.tx.Exec(ctx, t.Steps[i].Statement, t.Sink(i))
	}
	if err == nil {
		t.outcome.Results = append(t.outcome.Results, result)
		t.outcome.Rows += result.AffectedRows
	}
	if result.Committed {
		t.kept, t.failedPastCommit = len(t.outcome.Results), err != nil
	}
	if err != nil || t.Steps[i].Kind != engine.KindWrite {
		return err
	}
	t.counted += result.AffectedRows
	return t.checkCount(i, result.AffectedRows, t.counted)
}

func (t *transaction) mayCommit(step conns.Checked) bool {
	return step.Kind == engine.KindAdmin && t.lease.Conn.Dialect().DDLCommits
}

func (t *transaction) commit(ctx context.Context) error {
	ctx, done := withGrace(ctx)
	defer done()
	t.lease.NoRetry()
	err := t.tx.Commit(ctx)
	switch {
	case err == nil, t.kept == len(t.Steps):
		return nil
	case conns.CodeOf(err) == engine.CodeSQL:
		t.settle(nil)
		return err
	default:
		t.lease.Discard()
		t.outcome.Persisted = t.keptSteps()
		return unknown(err, "The server did not answer the COMMIT")
	}
}

// abort rolls back after cause, works out what remains, and returns the error to report.
func (t *transaction) abort(ctx context.Context, cause error) error {
	ctx, done := withGrace(ctx)
	defer done()
	unanswered := t.outcome.FailedAt != nil && lost(t.lease, cause)
	err := t.tx.Rollback(ctx)
	partial := errors.Is(err, engine.ErrPartialRollback)
	if err != nil && !partial {
		// COMMIT was never sent, so the server rolls back when the session closes.
		t.lease.Discard()
	}
	t.outcome.Persisted = t.keptSteps()
	switch {
	case conns.CodeOf(cause) == engine.CodeOutcomeUnknown:
		return cause
	// A session that an engine has merely retired still answers the rollback.
	case unanswered && t.mayCommit(t.Steps[t.sent-1]) && (err != nil && !partial || conns.CodeOf(cause) == engine.CodeConnectionFailed):
		return unknown(cause, "The connection was lost during a statement that commits on its own")
	case partial:
		t.settle(t.stepsWithoutRollback(ctx))
		t.outcome.RolledBack = false
	case err != nil && t.lease.Conn.Dialect().MixedStorage && len(t.stepsWithoutRollback(ctx)) > 0:
		return unknown(cause, "The connection was lost during a write that may have reached a non-transactional table")
	default:
		t.settle(nil)
	}
	return cause
}

// settle records that only the steps that the server committed, and these others, have persisted.
func (t *transaction) settle(others []int) {
	t.outcome.Persisted = append(t.keptSteps(), others...)
	t.outcome.RolledBack = len(t.outcome.Persisted) == 0 && !t.failedPastCommit
}

func (t *transaction) keptSteps() []int {
	steps := make([]int, t.kept)
	for i := range steps {
		steps[i] = i
	}
	return steps
}

// stepsWithoutRollback returns the uncommitted steps that name a table which cannot roll back.
// If the catalog is out of reach, that may be any step that writes.
func (t *transaction) stepsWithoutRollback(ctx context.Context) (steps []int) {
	tables, err := t.lease.Catalog().Full(ctx)
	for i := t.kept; i < t.sent; i++ {
		step := t.Steps[i]
		if step.Kind != engine.KindRead && (err != nil || t.impacts != nil && t.impacts[i].Irrevocable.Applies() || slices.ContainsFunc(step.Shape.Names, func(name string) bool {
			return slices.ContainsFunc(tables.Named(name), func(table *engine.Table) bool { return table.NoRollback })
		})) {
			steps = append(steps, i)
		}
	}
	return steps
}
