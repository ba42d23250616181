package postgres

import (
	"context"
	"errors"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var _ engine.Scripter = (*conn)(nil)

// A scriptConn makes the engine's settings once, and then leaves them to the script.
type scriptConn struct {
	*conn
	// setup is a transaction that makes the settings for the session.
	setup []wire.Step
	// standard and encoding are the settings that reading was made for.
	standard bool
	encoding string
	reading  *engine.Dialect
}

func (c *conn) Dedicate(ctx context.Context, needs engine.ScriptNeeds) (engine.Conn, error) {
	if needs.Lasting && c.pooled() {
		return nil, engine.Errorf(engine.CodeRefused, "The script changes its session and takes several transactions, "+
			"and behind a pooler each of those may get another session.").
			WithHint("Run it on a direct connection, or keep each setting in the transaction that " +
				"needs it, with SET LOCAL.")
	}
	var err error
	if !c.probed {
		err = c.probeGuards(ctx)
	}
	c.Dialect()
	c.kept, needs.Bounds.Verb = keptSettings{}, "DO" // The formats stay the session's own, as they are in psql.
	setup, _ := c.sessionSettings(&needs.Bounds)
	if err == nil && !c.pooled() {
		err = c.wire.Run(ctx, setup...)
	}
	if err != nil {
		return nil, c.failure(ctx, err)
	}
	c.scripted = true
	return &scriptConn{conn: c, setup: setup, encoding: c.wire.Parameter("client_encoding")}, nil
}

// pooled reports that the next transaction may get another session, and another client this one.
func (c *conn) pooled() bool { return !c.wire.Reuses() }

func (s *scriptConn) Dialect() *engine.Dialect {
	standard := s.wire.Parameter("standard_conforming_strings") == "on"
	encoding := s.wire.Parameter("client_encoding")
	if encoding != s.encoding {
		s.wire.StopConverting()
	}
	if s.reading == nil || standard != s.standard || encoding != s.encoding {
		s.reading, s.standard, s.encoding = dialect.New(standard), standard, encoding
		s.reading.Script.Reading = dialect.Reading(standard, encoding)
		s.dialect, s.standardStrings = s.reading, standard // Routines are vetted by these.
	}
	return s.reading
}

func (s *scriptConn) Begin(ctx context.Context) (engine.Tx, error) {
	steps := s.setup[:1]
	if s.pooled() {
		steps, s.administered = s.setup[:len(s.setup)-1], true
	}
	if err := s.wire.Run(ctx, steps...); err != nil {
		_ = s.rollBack(ctx) // If that fails, it closes the session.
		return nil, s.failure(ctx, err)
	}
	return &tx{conn: s.conn}, nil
}

func (s *scriptConn) Exec(ctx context.Context, stmt engine.Statement, sink engine.Sink) (engine.Result, error) {
	if s.pooled() {
		s.scripted = false
		defer func() { s.scripted = true }()
		return s.conn.Exec(ctx, stmt, sink)
	}
	step, rows, err := s.statementStep(ctx, &stmt, sink)
	if err != nil {
		return engine.Result{}, err
	}
	build := s.watchIndexBuild(ctx, &stmt)
	w := write{conn: s.conn, stmt: &stmt}
	step.Tag, step.Failure = &w.tag, &w.failure
	err = s.wire.Run(ctx, step)
	s.wire.ForgetPrepared()
	if errors.Is(err, engine.ErrStop) {
		err = w.afterStop()
	}
	if err == nil {
		err = rows.finish(ctx)
	}
	return engine.Result{AffectedRows: affectedRows(&stmt, w.tag)}, build.explain(ctx, s.outcome(ctx, rows, err))
}
