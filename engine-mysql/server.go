package mysql

import (
	"context"
	"slices"
	"strings"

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
		grants, err := c.grants()
		for _, granted := range grants {
			for _, right := range c.facts.rightsIn(granted) {
				if !slices.Contains(server.Rights, right) {
					server.Rights = append(server.Rights, right)
				}
			}
		}
		return err
	})
	return server, err
}

func (v *variables) missingGuards() (missing []string) {
	if !v.guarded() {
		missing = append(missing, "This server has no read-only transactions, "+
			"so only the statement checks and a rollback keep a read from writing.")
	}
	if v.unsupported[v.facts.timeoutVariable()] {
		missing = append(missing, "This server has no statement timeout, so a statement runs on if this process dies.")
	}
	if v.unsupported["sql_select_limit"] {
		missing = append(missing,
			"This server cannot cap a result, so a large one is stopped only after it has begun to arrive.")
	}
	if v.unsupported["lock_wait_timeout"] {
		missing = append(missing, "This server cannot bound the wait for a metadata lock.")
	}
	return missing
}

func (f facts) rightsIn(granted grant) (rights []engine.Right) {
	// MariaDB lets everyone do anything in the test databases, which says nothing of this account.
	if granted.toPublic && strings.HasPrefix(granted.on.Schema, "test") && !strings.HasPrefix(f.database, "test") {
		return nil
	}
	for _, privilege := range slices.Concat(granted.privileges, granted.columnPrivileges) {
		rights = append(rights, notableRights(privilege, granted.on.Schema == "*")...)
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
