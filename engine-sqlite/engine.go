// Package sqlite is the engine for SQLite files and in-memory databases. It needs no cgo.
package sqlite

import (
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const memoryPath = ":memory:"

// New returns the SQLite engine.
func New() engine.Engine { return sqliteEngine{} }

type sqliteEngine struct{}

func (sqliteEngine) Info() engine.Info {
	return engine.Info{Name: "sqlite", Aliases: []string{"sqlite3", "file"}}
}

func (sqliteEngine) Open(cfg engine.Config) (engine.Connector, error) {
	if cfg.Path == "" || strings.ContainsRune(cfg.Path, 0) {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "SQLite needs the path of a database file.").
			WithHint("Set DB_FILEPATH, or connect's filepath, to a file or to %s.", memoryPath)
	}
	c := &connector{path: cfg.Path, mode: max(cfg.Mode, engine.ReadOnly), dialect: dialect.New()}
	for _, option := range cfg.Options {
		c.applyOption(option)
	}
	if cfg.Path == memoryPath {
		// The connections of a process share the memdb database of a name that starts with a slash.
		c.memoryURI = "file:/" + rand.Text() + "?vfs=memdb"
		return c, nil
	}
	var err error
	if c.path, err = filepath.Abs(cfg.Path); err != nil {
		return nil, engine.Errorf(engine.CodeInvalidArgument, "The path %s cannot be resolved: %v.", cfg.Path, err).
			WithHint("Give the file's full path.")
	}
	c.mayCreate = c.mode == engine.Full && !slices.Contains(cfg.Options, engine.Option{Key: "mode", Value: "rw"})
	return c, nil
}
