package sqlscan

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Begins reports whether one of rules matches at the start of a statement.
func Begins(stmt *Statement, rules engine.Rules, d *engine.Dialect) bool {
	s := newScanner(stmt.SQL, stmt.Tokens, &collector{dialect: d})
	if s.outline() != nil {
		return false
	}
	rule, _ := s.find(rules, 0)
	return rule != nil
}
