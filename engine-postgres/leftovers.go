package postgres

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

//go:embed sql/invalid_indexes.sql
var invalidIndexesSQL string

// An indexBuild is a statement that leaves an invalid index behind if it fails.
type indexBuild struct {
	conn *conn
	stmt *engine.Statement
	// earlier are the indexes that were invalid before it.
	earlier map[int64]bool
}

// watchIndexBuild returns nil for any other statement, and on a server that cannot list invalid indexes.
func (c *conn) watchIndexBuild(ctx context.Context, stmt *engine.Statement) *indexBuild {
	builds := stmt.Verb == "CREATE" || stmt.Verb == "REINDEX"
	if !builds || !strings.Contains(strings.ToLower(stmt.SQL), "concurrently") {
		return nil
	}
	b := &indexBuild{conn: c, stmt: stmt, earlier: map[int64]bool{}}
	if b.list(ctx, func(row wire.Row) { b.earlier[row.Int(0)] = true }) != nil {
		return nil
	}
	return b
}

func (b *indexBuild) list(ctx context.Context, each wire.Each) error {
	return b.conn.guarded(ctx, &engine.Statement{}, wire.Step{SQL: invalidIndexesSQL, Receiver: each})
}

// explain adds to the statement's error what it has left behind. A nil indexBuild adds nothing.
func (b *indexBuild) explain(ctx context.Context, err error) error {
	failure, failed := errors.AsType[*engine.Error](err)
	if b == nil || !failed {
		return err
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	var drops []string
	_ = b.list(ctx, func(row wire.Row) { // without the list, the error stands as it is
		// Another session may have begun a build on another table meanwhile.
		named := strings.Contains(strings.ToLower(b.stmt.SQL), strings.ToLower(row.Text(2)))
		rebuilt := b.stmt.Verb == "REINDEX" && strings.Contains(row.Text(1), "_cc")
		if !b.earlier[row.Int(0)] && (named || rebuilt) {
			drops = append(drops, "DROP INDEX CONCURRENTLY "+row.Text(1))
		}
	})
	if len(drops) > 0 {
		failure.Hint = strings.TrimSpace("The failed build left an invalid index behind, which still slows writes. " +
			"Before you try again: " + strings.Join(drops, "; ") + ". " + failure.Hint)
	}
	return err
}
