package mysql

import (
	"context"
	"errors"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// idleGrace is added to a statement's time limit to give the longest pause that a transaction may make.
const idleGrace = 2 * time.Second

type tx struct {
	conn      *conn
	idleLimit time.Duration
	// wrote is set once a statement that may write has been sent.
	wrote bool
	// aborted is set once the server may have rolled the transaction back on its own.
	aborted bool
	// kept is set once the server has said that a rollback left changes in place.
	kept bool
}

func (c *conn) Begin(ctx context.Context) (engine.Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, c.failure(err)
	}
	if c.connector.cfg.Mode == engine.ReadOnly {
		return nil, engine.Errorf(engine.CodeRefused, "The connection is in readonly mode.")
	}
	if c.fallback && !c.connector.options.WritableFallback {
		c.wire.Discard() // The next session tries the first host again.
		return nil, engine.Errorf(engine.CodeConnectionFailed,
			"The first host was not reached, and %s is used only for reads.", c.host.address).
			WithHint("If every host may be written to, add failOverReadOnly=false to the connection string.")
	}
	// The last transaction's timeouts are the best guess at the next one's.
	want := c.lastWrite
	want.access = readWrite
	if err := c.bounded(ctx, func() error { return c.vars.apply(want, forgetInsertID) }); err != nil {
		return nil, c.failure(err)
	}
	return &tx{conn: c}, nil
}

// Exec needs no other path than a transaction's, since the server ends one before a statement that cannot be in it.
func (c *conn) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (engine.Result, error) {
	t, err := c.Begin(ctx)
	if err != nil {
		return engine.Result{}, err
	}
	result, err := t.Exec(ctx, stmt, sink)
	if err != nil {
		if rollbackErr := t.Rollback(ctx); errors.Is(rollbackErr, engine.ErrPartialRollback) {
			err = errors.Join(err, rollbackErr)
		}
		return result, err
	}
	if result.Committed {
		return result, nil
	}
	return result, t.Commit(ctx)
}

func (t *tx) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (result engine.Result, err error) {
	c := t.conn
	if t.aborted {
		return result, errAborted()
	}
	if stmt.Timeout > 0 {
		// If the network goes silent, nothing else makes the server free the transaction's locks.
		t.idleLimit = max(t.idleLimit, stmt.Timeout+idleGrace)
	}
	stmt = c.underOptions(stmt)
	ctx, cancel := withTimeout(ctx, stmt.Timeout)
	defer cancel()
	if stmt.Kind == engine.KindAdmin {
		return t.administer(ctx, stmt, sink)
	}
	// A write that was interrupted counts as failed, since the core can still roll it back.
	err = c.watchReading(ctx, func(i *interrupter) error {
		if err := t.admit(stmt); err != nil {
			return err
		}
		return c.runner.counting(stmt.Count, func() (err error) {
			if stmt.Kind == engine.KindRead {
				return c.runner.query(i, stmt, sink)
			}
			result, err = c.runner.write(stmt, sink)
			return err
		})
	})
	t.noteFailure(ctx, err)
	return result, c.failure(err)
}

func (t *tx) admit(stmt engine.Statement) error {
	c := t.conn
	want := settingsFor(stmt, readWrite)
	want.idleLimit = t.idleLimit
	if stmt.Kind != engine.KindRead && !want.restores {
		c.lastWrite = want
	}
	if err := c.vars.apply(want); err != nil {
		return err
	}
	if err := c.guard.admitWrite(stmt); err != nil {
		return err
	}
	t.wrote = t.wrote || stmt.Kind != engine.KindRead
	return nil
}

// noteFailure ends the transaction after an error that may have taken all of it, as a deadlock does.
// Later statements would otherwise start a new one, and be committed without the earlier ones.
func (t *tx) noteFailure(ctx context.Context, err error) {
	if isServerError(err, errDeadlock, errLockWaitTimeout, errLockTableFull, errRecordChanged) {
		t.aborted = true
		if t.conn.bounded(ctx, t.noteKept) != nil {
			t.conn.sever()
		}
	}
}

// noteKept looks for the warning by which the last statement says that a rollback was incomplete.
func (t *tx) noteKept() error {
	if !t.wrote {
		return nil
	}
	return t.conn.each("SHOW WARNINGS LIMIT 1000", func(row sqldb.Record) {
		t.kept = t.kept || row.Int(1) == warnIncompleteRollback
	})
}

// end readies the session for its next user. The transaction's outcome is settled, whatever happens here.
func (t *tx) end(ctx context.Context) {
	if c := t.conn; c.Usable() && c.bounded(ctx, c.vars.liftIdleLimit) != nil {
		c.sever()
	}
}

func errAborted() *engine.Error {
	return engine.Errorf(engine.CodeSQL, "The transaction ended with an earlier error and was not committed.")
}

func (t *tx) Commit(ctx context.Context) error {
	c := t.conn
	if t.aborted {
		if err := t.Rollback(ctx); err != nil {
			return err
		}
		return errAborted()
	}
	interrupted, err := c.watch(ctx, func(*interrupter) error { return c.exec("COMMIT") })
	if err == nil {
		t.end(ctx)
		return nil
	}
	c.sever() // Whatever is left of the transaction ends with the session.
	switch {
	case isServerError(err, errDeadlock, errLockWaitTimeout, errServerOption, errReplicationRollback, errWriteConflict):
		return c.failure(err)
	case interrupted:
		return c.failure(ctx.Err())
	case isServerError(err):
		return &engine.Error{Code: engine.CodeOutcomeUnknown, Message: "COMMIT failed: " + err.Error(), Err: err}
	default:
		return c.failure(err)
	}
}

func (t *tx) Rollback(ctx context.Context) error {
	c := t.conn
	err := c.bounded(ctx, func() error {
		if err := c.exec("ROLLBACK"); err != nil {
			return err
		}
		return t.noteKept()
	})
	if err != nil {
		c.sever()
	}
	t.end(ctx)
	if t.kept {
		return engine.ErrPartialRollback
	}
	return c.failure(err)
}
