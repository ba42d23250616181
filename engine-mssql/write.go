package mssql

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// A procedure or a trigger can end the transaction around it. The temporary table tells how: it is made
// inside the transaction, so it outlives only a commit.
const (
	beginWrite = "IF OBJECT_ID(N'tempdb..#any_db_mcp') IS NOT NULL DROP TABLE #any_db_mcp; " +
		"BEGIN TRANSACTION; CREATE TABLE #any_db_mcp (n int); SELECT CURRENT_TRANSACTION_ID();"
	writeState = "SELECT ROWCOUNT_BIG(), CASE WHEN @@TRANCOUNT > 0 THEN CURRENT_TRANSACTION_ID() END, " +
		"OBJECT_ID(N'tempdb..#any_db_mcp');"
	commit   = "WHILE @@TRANCOUNT > 1 COMMIT TRANSACTION; COMMIT TRANSACTION;"
	rollback = "IF @@TRANCOUNT > 0 ROLLBACK TRANSACTION;"
)

// outcome follows a write in its own scope, where the count and the key are the statement's, not its triggers'.
// The line break ends any comment, and the semicolon is the one that MERGE needs.
const (
	outcomeColumn = "any-db-mcp outcome"
	outcome       = "\n;SELECT ROWCOUNT_BIG() AS [" + outcomeColumn + "], SCOPE_IDENTITY();"
)

type tx struct {
	conn *conn
	// id is the server's number for the transaction, or empty once it has ended without being replaced.
	id          string
	lockTimeout time.Duration
	// ranAdmin is set once a statement may have left locks or other state in the session.
	ranAdmin bool
}

func (c *conn) Begin(ctx context.Context) (engine.Tx, error) {
	c.reset(ctx)
	t := &tx{conn: c}
	if err := t.begin(ctx); err != nil {
		c.link.Cut()
		return nil, err
	}
	c.writing = true
	return t, nil
}

func (t *tx) begin(ctx context.Context) error {
	return t.conn.link.Each(ctx, settings(t.lockTimeout)+beginWrite, nil, func(r sqldb.Record) { t.id = r.Text(0) })
}

func (t *tx) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (engine.Result, error) {
	if t.id == "" {
		return engine.Result{}, endedError()
	}
	values, err := paramValues(stmt.Params)
	if err != nil {
		return engine.Result{}, err
	}
	if stmt.LockTimeout != t.lockTimeout {
		if _, err := t.conn.link.Exec(ctx, setLockTimeout(stmt.LockTimeout)); err != nil {
			return engine.Result{}, err
		}
		t.lockTimeout = stmt.LockTimeout
	}
	if err := t.conn.vet(ctx, stmt.Vet); err != nil {
		return engine.Result{}, err
	}
	t.ranAdmin = t.ranAdmin || stmt.Kind == engine.KindAdmin
	result, err := t.conn.run(ctx, stmt, values, sink)
	if err == nil && stmt.Kind != engine.KindAdmin {
		return result, nil
	}
	return t.checkTransaction(ctx, stmt, err)
}

// checkTransaction finds out what became of the transaction after a statement that may have ended it.
func (t *tx) checkTransaction(ctx context.Context, stmt engine.Statement, failure error) (engine.Result, error) {
	var result engine.Result
	var id string
	var marked bool
	link := t.conn.link
	err := link.Tidy(ctx, func(ctx context.Context) error {
		return link.Each(ctx, writeState, nil, func(r sqldb.Record) {
			result.AffectedRows, id, marked = r.Int(0), r.Text(1), r.Optional(2) != nil
		})
	})
	if failure != nil {
		result.AffectedRows = 0
	}
	switch {
	case err != nil && (stmt.Verb == "EXEC" || stmt.Verb == "EXECUTE"):
		return result, sqldb.Unsettled(failure, err)
	case err != nil && failure == nil:
		return result, err
	case err != nil || id == t.id:
		return result, failure
	}
	t.id, result.Committed = "", marked
	switch {
	case failure != nil:
		return result, failure
	case !marked:
		return engine.Result{}, endedError()
	case id != "": // The procedure began another transaction, which now holds the rest of its work.
		return result, t.restart(ctx)
	default:
		return result, t.begin(ctx)
	}
}

func (t *tx) restart(ctx context.Context) error {
	if _, err := t.conn.link.Exec(ctx, commit); err != nil {
		return sqldb.Unsettled(nil, err)
	}
	return t.begin(ctx)
}

func endedError() error {
	return engine.Errorf(engine.CodeSQL, "The server ended the transaction before it was committed.").
		WithHint("Look for a ROLLBACK in the procedures and triggers that the statements reach.")
}

func (t *tx) Commit(ctx context.Context) error {
	if t.id == "" {
		return errors.Join(endedError(), t.Rollback(ctx))
	}
	t.conn.writing = false
	_, err := t.conn.link.Exec(ctx, commit)
	if err != nil {
		t.conn.link.Cut() // Whatever is still open rolls back with the session.
	} else if t.ranAdmin {
		t.conn.resetNow(ctx)
	}
	return err
}

// Rollback cannot fail: when the request does, the link is cut, and the server rolls back for that.
func (t *tx) Rollback(ctx context.Context) error {
	t.conn.writing = false
	t.conn.link.TidyExec(ctx, rollback)
	if t.ranAdmin {
		t.conn.resetNow(ctx)
	}
	return nil
}

// resetNow resets the session now rather than at its next use, which frees any locks that a procedure took.
func (c *conn) resetNow(ctx context.Context) {
	c.reset(ctx)
	_ = c.link.Tidy(ctx, c.link.Ping) // A failure cuts the link, which frees them too.
}

func (c *conn) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (engine.Result, error) {
	values, err := paramValues(stmt.Params)
	if err != nil {
		return engine.Result{}, err
	}
	c.reset(ctx)
	if _, err := c.link.Exec(ctx, settings(stmt.LockTimeout)); err != nil {
		return engine.Result{}, err
	}
	defer c.resetNow(ctx)
	if err := c.vet(ctx, stmt.Vet); err != nil {
		return engine.Result{}, err
	}
	return c.run(ctx, stmt, values, sink)
}

// run sends a statement, and its first result to sink.
func (c *conn) run(ctx context.Context, stmt engine.Statement, values []any, sink engine.Sink) (engine.Result, error) {
	if stmt.Kind != engine.KindRead {
		sink = sqldb.ToTheEnd(sink)
	}
	first := sqldb.Pick(func([]string) engine.Sink {
		wanted := sink
		sink = nil
		return wanted
	})
	switch {
	case stmt.Kind == engine.KindAdmin && len(values) == 0:
		// A plain batch, so that a temporary table lasts for the later steps.
		// The space keeps the driver from taking the text for a procedure's name or a bulk load.
		return engine.Result{}, c.link.Query(ctx, " "+stmt.SQL, nil, first)
	case stmt.Kind != engine.KindWrite:
		return engine.Result{}, c.link.Query(ctx, execute, bind(stmt.SQL, values), first)
	}
	if !slices.ContainsFunc(quoting().Split(stmt.SQL), func(word sqldb.Word) bool { return word.Is("OUTPUT") }) {
		sink = nil // Any rows are a trigger's.
	}
	var result engine.Result
	err := c.link.Query(ctx, execute, bind(stmt.SQL+outcome, values), func(columns []string) (engine.Sink, error) {
		if len(columns) != 2 || columns[0] != outcomeColumn {
			return first(columns)
		}
		return sqldb.Visit(func(r sqldb.Record) { result.AffectedRows, result.InsertID = r.Int(0), r.Text(1) }), nil
	})
	if err != nil {
		return engine.Result{}, err
	}
	return result, nil
}
