package sqlite

import (
	"fmt"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// applyOption honours a request for less access. No option reaches SQLite, where some run SQL or turn locking off.
func (c *connector) applyOption(option engine.Option) {
	switch option.Key + "=" + strings.ToLower(option.Value) {
	case "mode=ro", "mode=readonly", "read only=true", "immutable=1", "immutable=true":
		c.mode = engine.ReadOnly
		c.notices = append(c.notices, fmt.Sprintf("The database is open for reading only, because of the option %q.", option.Key))
	case "mode=rw":
	default:
		c.notices = append(c.notices, fmt.Sprintf("The option %q was skipped.", option.Key))
	}
}
