package mysql

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

func (c *conn) Server(ctx context.Context) (engine.Server, error) {
	server := engine.Server{Product: c.facts.product, Version: c.facts.release, MissingGuards: c.vars.missingGuards()}
	err := c.inspect(ctx, engine.Scope{}, func(*inspection) error {
		err := c.each("SHOW SESSION STATUS LIKE 'Ssl_version'", func(row sqldb.Record) {
			server.TLS = strings.Replace(row.Text(1), "TLSv", "TLS ", 1)
		})
		if err != nil {
			return err
		}
		return c.each("SHOW GRANTS", func(row sqldb.Record) {
			for _, right := range c.facts.rightsIn(row.Text(0)) {
				if !slices.Contains(server.Rights, right) {
					server.Rights = append(server.Rights, right)
				}
			}
		})
	})
	return server, err
}

func (v *variables) missingGuards() (missing []string) {
	if !v.guarded() {
		missing = append(missing, "This server has no read-only transactions, so only the statement checks and a rollback keep a read from writing.")
	}
	if v.unsupported[v.facts.timeoutVariable()] {
		missing = append(missing, "This server has no statement timeout, so a statement runs on if this process dies.")
	}
	if v.unsupported["sql_select_limit"] {
		missing = append(missing, "This server cannot cap a result, so a large one is stopped only after it has begun to arrive.")
	}
	if v.unsupported["lock_wait_timeout"] {
		missing = append(missing, "This server cannot bound the wait for a metadata lock.")
	}
	return missing
}

// rightsIn reads a line of SHOW GRANTS, which covers the account's active roles too.
// Only the names of privileges leave here: on MariaDB the line also holds the password's hash.
func (f facts) rightsIn(grant string) (rights []engine.Right) {
	tokens := slices.Collect(lex.Rules{}.Tokens(grant))
	var privileges, words []string
	depth := 0
	for i, token := range tokens {
		switch {
		case i == 0 && !token.Is("GRANT"), token.Is("TO"):
			return nil
		case token.Is("("):
			depth++
		case token.Is(")"):
			depth--
		case i == 0 || depth > 0:
		case token.Is(",", "ON"):
			privileges, words = append(privileges, strings.Join(words, " ")), nil
		default:
			words = append(words, token.Text)
		}
		if token.Is("ON") {
			// MariaDB lets everyone do anything in the test databases, which says nothing of this account.
			if strings.HasSuffix(grant, " TO PUBLIC") && strings.HasPrefix(tokens[i+1].Value(), "test") && !strings.HasPrefix(f.database, "test") {
				return nil
			}
			break
		}
	}
	if strings.Contains(grant, " WITH GRANT OPTION") {
		privileges = append(privileges, "GRANT OPTION")
	}
	for _, privilege := range privileges {
		rights = append(rights, notableRights(privilege, strings.Contains(grant, " ON *.* "))...)
	}
	return rights
}

func notableRights(privilege string, global bool) (rights []engine.Right) {
	switch privilege {
	case "INSERT", "UPDATE", "DELETE":
		return []engine.Right{{Name: privilege, NeededBy: engine.ReadWrite}}
	case "CREATE", "ALTER", "DROP", "INDEX", "TRIGGER", "EVENT", "CREATE VIEW", "CREATE ROUTINE", "ALTER ROUTINE",
		"FILE", "SUPER", "SHUTDOWN", "RELOAD", "CREATE USER", "GRANT OPTION", "SYSTEM_VARIABLES_ADMIN":
		return []engine.Right{{Name: privilege, NeededBy: engine.Full}}
	case "ALL PRIVILEGES":
		implied := []string{"INSERT", "UPDATE", "DELETE", "CREATE", "ALTER", "DROP"}
		if global {
			implied = append(implied, "FILE", "SUPER", "CREATE USER")
		}
		for _, privilege := range implied {
			rights = append(rights, notableRights(privilege, global)...)
		}
	}
	return rights
}
