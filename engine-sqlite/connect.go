package sqlite

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/any-db-mcp/any-db-mcp/engine-sqlite/internal/capi"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

type connector struct {
	path      string
	memoryURI string // empty for a file
	mode      engine.Mode
	options   *options
	dialect   *engine.Dialect

	mu      sync.Mutex
	notices []string
	// mayCreate ends with the first session: a file that vanishes later is not replaced by an empty one.
	mayCreate bool
	// anchor keeps an in-memory database alive while no session is open.
	anchor *capi.DB
}

var _ engine.ModeLimiter = (*connector)(nil)

func (c *connector) MaxMode() engine.Mode {
	if c.options.readOnly {
		return engine.ReadOnly
	}
	return engine.Full
}

func (c *connector) Connect(ctx context.Context) (engine.Conn, error) {
	session := &conn{connector: c}
	if err := session.Ping(ctx); err != nil {
		_ = session.Close()
		return nil, err
	}
	return session, nil
}

// open returns a new handle on the database, with the settings of the connection string.
func (c *connector) open() (*handle, error) {
	h, err := c.openDatabase()
	if err != nil {
		return nil, err
	}
	h.EnforceForeignKeys(!c.options.noForeignKeys)
	for _, pragma := range c.options.pragmas {
		if err := h.Exec(pragma); err != nil {
			h.Close()
			return nil, openError(c.path, err)
		}
	}
	return h, nil
}

func (c *connector) openDatabase() (*handle, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.memoryURI != "" {
		return c.openMemory()
	}
	if c.mayCreate {
		created, err := createFile(c.path)
		if err != nil {
			return nil, err
		}
		if created {
			c.notices = append(c.notices, fmt.Sprintf("Created %s as a new, empty database.", c.path))
		}
		c.mayCreate = false
	}
	return openFile(c.path, c.mode, c.options)
}

func (c *connector) openMemory() (*handle, error) {
	var err error
	if c.anchor == nil {
		if c.anchor, err = capi.Open(c.memoryURI); err != nil {
			return nil, openError(c.path, err)
		}
	}
	db, err := capi.Open(c.memoryURI)
	if err != nil {
		return nil, openError(c.path, err)
	}
	return &handle{DB: db}, nil
}

func (c *connector) Target() string { return c.path }

func (c *connector) Notices() []string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.notices)
}

func (c *connector) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.anchor != nil {
		c.anchor.Close()
		c.anchor = nil
	}
	return nil
}
