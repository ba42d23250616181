package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Secrets says where statements hold passwords and keys.
func Secrets() engine.Secrets {
	return engine.Secrets{
		Clauses: []engine.SecretClause{
			{Begins: "IDENTIFIED BY", After: engine.NewWords("BY VALUES REPLACE")},
			{Begins: "ADMINISTER KEY MANAGEMENT", After: engine.NewWords("SECRET SET")},
			{Begins: "CREATE_CREDENTIAL; UPDATE_CREDENTIAL; SET_AUTHENTICATION"},
		},
		Keywords: engine.NewWords("KEY KEYSTORE ENCRYPTION TAG EXTERNAL"),
	}
}
