package write

import (
	"cmp"
	"context"
	"errors"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// ending returns the open transaction, as one of two steps: all that is pending, and the one that failed, if any.
func (r *scriptRun) ending(failed *script.Step) *transaction {
	t := r.open
	r.open, r.unusable = nil, nil
	earlier := conns.Checked{Shape: &sqlscan.Statement{}}
	if r.pending.changes {
		earlier.Kind = engine.KindWrite
	}
	r.Steps = []conns.Checked{earlier}
	if failed != nil {
		r.Steps = append(r.Steps, failed.Checked)
		t.outcome.FailedAt = new(1)
	}
	t.sent = len(r.Steps)
	return t
}

// commit does nothing in a dry run.
func (r *scriptRun) commit(ctx context.Context, last bool) error {
	if r.DryRun {
		return nil
	}
	if r.open == nil {
		r.keep()
		return nil
	}
	var rows *int64
	if last {
		rows = new(r.keptRows + r.pending.rows)
	}
	err := ctx.Err()
	if err == nil && r.pending.changes {
		err = r.recordOnce(rows)
	}
	if err != nil {
		return r.abort(ctx, err, nil)
	}
	if err := r.ending(nil).commit(ctx); err != nil {
		r.doubt(err)
		return err
	}
	r.keep()
	return nil
}

func (r *scriptRun) rollback(ctx context.Context, step *script.Step) error {
	if r.DryRun {
		return nil // It is the last step.
	}
	err := r.abort(ctx, nil, nil)
	r.pending.add(step, 0)
	r.drop()
	return err
}

// abort rolls back after cause, which may be nil, and returns the error to report.
func (r *scriptRun) abort(ctx context.Context, cause error, failed *script.Step) error {
	if r.open == nil {
		return cause
	}
	t := r.ending(failed)
	asked := errors.New("the script rolled back")
	if cause == nil {
		cause = asked
	}
	err := t.abort(ctx, cause)
	r.doubt(err)
	if !t.outcome.RolledBack && conns.CodeOf(err) != engine.CodeOutcomeUnknown {
		r.Untransacted = cmp.Or(r.Untransacted, r.firstLine(failed))
	}
	if err == asked { //nolint:errorlint // Only that very error says that all went well.
		return nil
	}
	return err
}
