package dialect

import (
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// indexKey adds the operator class that LIKE needs in any locale but C.
func indexKey(key engine.IndexKey) string {
	switch {
	case !key.Like:
		return key.SQL
	case key.Computed, key.Type == "text", strings.HasPrefix(key.Type, "varchar"):
		return key.SQL + " text_pattern_ops"
	case strings.HasPrefix(key.Type, "char"):
		return key.SQL + " bpchar_pattern_ops"
	default:
		return ""
	}
}
