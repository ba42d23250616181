package postgres

import (
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/probes"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (c *conn) Probes() []engine.Probe { return probes.All() }
