package catalog

import (
	"sync"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// maxSeen bounds the tables that are remembered.
const maxSeen = 1000

// seenTables are the tables that [Reader.ColumnsOf] has read, by the names that statements gave them.
type seenTables struct {
	mu     sync.Mutex
	tables map[engine.Name]*engine.Table
}

func (s *seenTables) note(name engine.Name, table *engine.Table) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.tables == nil || len(s.tables) == maxSeen {
		s.tables = map[engine.Name]*engine.Table{}
	}
	s.tables[name] = table
}

// LastSeen returns the table that a name in a statement meant when it was last read, or nil. It does no I/O,
// and so may be stale: it is only for deciding that some optional work is not worth doing.
func (c *Cache) LastSeen(name engine.Name) *engine.Table {
	c.seen.mu.Lock()
	table := c.seen.tables[name]
	c.seen.mu.Unlock()
	full := c.full.kept.Load()
	if table != nil || full == nil {
		return table
	}
	exact, _ := full.Find(name)
	return full.Table(exact)
}
