package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Secrets says where statements hold passwords and keys.
func Secrets() engine.Secrets {
	return engine.Secrets{
		// The builds that encrypt take their key in these.
		Names: []string{"rekey", "hexkey", "textkey"},
		Clauses: []engine.SecretClause{
			{Begins: "PRAGMA; ATTACH", After: engine.NewWords("KEY")},
		},
	}
}
