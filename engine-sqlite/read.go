package sqlite

import (
	"context"
	"errors"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (c *conn) Read(ctx context.Context, stmt engine.Statement, sink engine.Sink) error {
	stmt.Kind = engine.KindRead
	return c.call(ctx, stmt, func(context.Context) error {
		_, err := c.run(stmt, sink)
		return err
	})
}

// stream runs the statement into sink and returns the number of rows that it went through.
func (s *statement) stream(sink engine.Sink) (rows int64, err error) {
	more, err := s.Step()
	if err != nil {
		return 0, s.blame(err)
	}
	names := s.ColumnNames()
	// Some PRAGMAs step through rows of no columns.
	wanted := sink != nil && (len(names) > 0 || s.spec.Kind == engine.KindRead)
	if wanted {
		err = sink.Columns(names)
	}
	row := newRow(len(names), s.spec.MaxCellBytes)
	for {
		if errors.Is(err, engine.ErrStop) {
			if s.spec.Kind == engine.KindRead {
				return rows, nil
			}
			wanted, err = false, nil
		}
		if err == nil && rows > 0 {
			more, err = s.Step()
		}
		if err != nil || !more {
			return rows, s.blame(err)
		}
		rows++
		if wanted {
			err = row.send(s.Stmt, sink)
		}
	}
}
