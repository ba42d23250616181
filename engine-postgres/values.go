package postgres

import (
	"context"
	"time"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/values"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// aside runs a step on a session of its own, while this one is busy.
func (c *conn) aside(ctx context.Context, step wire.Step) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	session, err := c.connector.target.Connect(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	return session.Run(ctx, c.alone(step)...)
}

// A result stands between the decoder and a caller's sink, to tell the sink's errors from the session's.
type result struct {
	conn      *conn
	decoder   values.Decoder
	sink      engine.Sink
	described bool
	sinkErr   error
	// started says that the server has begun on the statement.
	started bool
}

func (r *result) Columns(names []string) error {
	r.described = true
	r.sinkErr = r.sink.Columns(names)
	return r.sinkErr
}

func (r *result) Row(row []engine.Value) error {
	r.sinkErr = r.sink.Row(row)
	return r.sinkErr
}

// finish delivers the rows that had to wait for the statement's end.
func (r *result) finish(ctx context.Context) error {
	session := r.conn.wire
	return r.decoder.Finish(func(step wire.Step) error {
		if session.InTransaction() {
			return session.Run(ctx, step)
		}
		return session.Run(ctx, r.conn.alone(step)...)
	})
}
