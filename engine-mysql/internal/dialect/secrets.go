package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Secrets says where statements hold passwords and keys.
func Secrets() engine.Secrets {
	return engine.Secrets{
		Clauses: []engine.SecretClause{
			{Begins: "IDENTIFIED BY; IDENTIFIED WITH; IDENTIFIED VIA", After: engine.NewWords("BY AS USING REPLACE")},
			{Begins: "SET PASSWORD FOR", After: engine.NewWords("= REPLACE")},
			{Begins: "SET PASSWORD", After: engine.NewWords("REPLACE")},
			{Begins: "AES_ENCRYPT; AES_DECRYPT"},
		},
		Keywords: engine.NewWords("RANDOM PASSWORD EXPIRE HISTORY REUSE REQUIRE"),
	}
}
