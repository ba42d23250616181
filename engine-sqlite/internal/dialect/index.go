package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// indexKey knows that LIKE ignores case, and so uses only an index on a column that does.
func indexKey(key engine.IndexKey) string {
	switch {
	case !key.Like:
		return key.SQL
	case key.Computed:
		return ""
	default:
		return key.SQL + " COLLATE NOCASE"
	}
}
