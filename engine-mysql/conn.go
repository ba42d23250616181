package mysql

import (
	"context"
	"fmt"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/lex"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// A conn is a session as the core uses it.
type conn struct {
	*session
	guard  guard
	runner *runner
	// lastWrite holds the settings of the latest write.
	lastWrite settings
}

func newConn(s *session) *conn {
	return &conn{session: s, guard: guard{s}, runner: &runner{session: s}}
}

// A session is a link and what is known of its other end.
// Autocommit is off in it, so that a statement starts its own transaction.
type session struct {
	*link
	connector *connector
	password  string
	facts     facts
	rules     lex.Rules
	dialect   *engine.Dialect
	vars      variables
}

var (
	_ engine.Explainer     = (*conn)(nil)
	_ engine.RoutineReader = (*conn)(nil)
	_ engine.Prober        = (*conn)(nil)
)

func (s *session) setUp() error {
	var sqlMode string
	err := s.each("SELECT CONNECTION_ID(), "+serverIdentity+", VERSION(), DATABASE(), @@lower_case_table_names, @@sql_mode, "+
		clockQuery+" LIMIT 1", func(row sqldb.Record) {
		s.facts = facts{id: row.Int(0), identity: row.Text(1), database: row.Text(3), foldsNames: row.Int(4) != 0}
		s.facts.identify(row.Text(2))
		sqlMode = row.Text(5)
		s.vars.clock.read(row[6:])
	})
	if err != nil {
		return err
	}
	s.vars.link, s.vars.facts, s.vars.sqlMode = s.link, s.facts, sqlMode
	s.rules = lex.Rules{MariaDB: s.facts.product == mariaDB, Version: s.facts.version, SQLMode: sqlMode}
	s.dialect = dialect.New(s.rules.MariaDB, s.facts.version, sqlMode)
	s.dialect.NeedsType = needsType
	if s.connector.timeZone != "" {
		s.vars.clock.zone = s.connector.timeZone
		if err := s.vars.readClock(); err != nil {
			return fmt.Errorf("the connection option time_zone: %w", err)
		}
	}
	if err := s.vars.initialize(); err != nil {
		return err
	}
	if s.vars.clock.offset != 0 {
		s.connector.notices.Add("NOW() and times written in SQL are at the server's offset, " + s.vars.clock.offsetText() +
			". TIMESTAMP values are shown in UTC.")
	}
	return nil
}

func (c *conn) Dialect() *engine.Dialect { return c.dialect }

func (c *conn) Ping(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return c.failure(err)
	}
	return c.failure(c.bounded(ctx, func() error { return c.wire.Ping(context.Background()) }))
}

// literal quotes text for the engine's own queries, in a way that every sql_mode reads alike.
func literal(text string) string { return fmt.Sprintf("_utf8mb4 X'%x'", text) }

func literals(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = literal(text)
	}
	return strings.Join(quoted, ", ")
}
