package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// Secrets says where statements hold passwords and keys.
func Secrets() engine.Secrets {
	return engine.Secrets{
		Names: []string{"passwd", "secret", "secret_access_key", "session_token", "credentials"},
		Clauses: []engine.SecretClause{
			{
				Begins: "CREATE ROLE; ALTER ROLE; CREATE USER; ALTER USER; CREATE GROUP",
				After:  engine.NewWords("PASSWORD"),
			},
			{Begins: "crypt; pgp_sym_encrypt; pgp_sym_decrypt; pgp_sym_encrypt_bytea; pgp_sym_decrypt_bytea"},
		},
		Keywords: engine.NewWords("NULL"),
	}
}
