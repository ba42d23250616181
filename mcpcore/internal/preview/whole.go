package preview

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
)

// An EveryRowCheck tells whether an UPDATE or a DELETE met every row of a small table, as WHERE 1=1 does.
type EveryRowCheck struct {
	query   *conns.Checked
	deletes bool
}

// NewEveryRowCheck prepares for a statement that changes at most maxRows. It must be called outside any transaction.
// It returns nil if the table cannot be counted.
func NewEveryRowCheck(
	ctx context.Context, lease *conns.Lease, step conns.Checked, im impact.Impact, maxRows int,
) (*EveryRowCheck, error) {
	if im.Table == nil {
		return nil, nil
	}
	w := Watch{lease: lease, dialect: lease.Conn.Dialect(), step: step, impact: im}
	query, err := w.fromTable(ctx, "1", maxRows, nil)
	if ownFault(err) {
		return nil, nil
	}
	return &EveryRowCheck{query, im.DML.Deletes()}, err
}

// MetAll is called after the statement has run.
func (c *EveryRowCheck) MetAll(ctx context.Context, tx engine.Tx, affected int64) (bool, error) {
	var left int64
	err := read(ctx, tx, c.query, engine.RowFunc(func([]engine.Value) error {
		left++
		return nil
	}))
	return left == 0 || !c.deletes && left <= affected, err
}
