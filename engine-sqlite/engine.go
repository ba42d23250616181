// Package sqlite is the engine for SQLite files and in-memory databases. It needs no cgo.
package sqlite

import (
	"crypto/rand"
	"path/filepath"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const memoryPath = ":memory:"

// New returns the SQLite engine.
func New() engine.Engine { return sqliteEngine{} }

type sqliteEngine struct{}

func (sqliteEngine) Info() engine.Info {
	return engine.Info{Name: "sqlite", Aliases: []string{"sqlite3", "file"}, Secrets: dialect.Secrets()}
}

func (sqliteEngine) Open(cfg engine.Config) (engine.Connector, error) {
	if cfg.Path == "" || strings.ContainsRune(cfg.Path, 0) {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "SQLite needs the path of a database file.").
			WithHint("Set DB_FILEPATH, or connect's filepath, to a file or to %s.", memoryPath)
	}
	opts, err := readOptions(cfg)
	if err != nil {
		return nil, err
	}
	c := &connector{path: cfg.Path, options: opts, dialect: dialect.New(), notices: opts.notices}
	c.dialect.NeedsType = needsType
	c.mode = min(max(cfg.Mode, engine.ReadOnly), c.MaxMode())
	if cfg.Path == memoryPath || opts.inMemory {
		c.path = memoryPath
		// The connections of a process share the memdb database of a name that starts with a slash.
		c.memoryURI = "file:/" + rand.Text() + "?vfs=memdb"
		return c, nil
	}
	if c.path, err = filepath.Abs(cfg.Path); err != nil {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "The path %s cannot be resolved: %v.", cfg.Path, err).
			WithHint("Give the file's full path.")
	}
	c.mayCreate = c.mode == engine.Full && !opts.mustExist
	return c, nil
}
