// Package foretell knows what SQLite's few changes of the schema do, and what it refuses.
package foretell

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Script remembers what the core does not follow of the statements so far.
type Script struct {
	dialect *engine.Dialect
	// checksKeys and legacy are the pragmas foreign_keys and legacy_alter_table.
	checksKeys, legacy bool
	// journal is the journal mode, once it has been read.
	journal string
	// orphaned gives the views of each table that was dropped and has not been made again.
	orphaned map[string][]engine.Name
}

// NewScript starts a script in a session that does or does not enforce foreign keys.
func NewScript(d *engine.Dialect, checksKeys bool) *Script {
	return &Script{dialect: d, checksKeys: checksKeys, orphaned: map[string][]engine.Name{}}
}

// A statement is one that is being foretold.
type statement struct {
	*Script
	*engine.DDL
	engine.Forecast
	err error
}

// Foretell judges the next statement. SQLite locks the whole file, and lets readers go on only in WAL mode.
func (s *Script) Foretell(ctx context.Context, ddl *engine.DDL) (engine.Forecast, error) {
	st, terms := &statement{Script: s, DDL: ddl}, ddl.Terms
	switch {
	case terms.Begins("PRAGMA"):
		st.pragma()
		return st.Forecast, nil
	case terms.Begins("VACUUM") && !terms.Has("INTO"):
		st.Work = engine.WorkRewrite
	case terms.Begins("REINDEX", "ANALYZE", "VACUUM"):
		st.Work = engine.WorkScan
	case terms.Begins("ALTER TABLE"):
		st.alter(ctx)
	case terms.Begins("TRUNCATE"), terms.Begins("DROP", "CREATE") && terms.Has("INDEX CONCURRENTLY"),
		terms.Begins("DROP") && terms.Has(",", "CASCADE"):
		st.fail("SQLite has no such statement.")
	case ddl.Table == nil && !terms.Begins("CREATE", "DROP"):
		return st.Forecast, nil
	default:
		for _, c := range ddl.Changes {
			st.change(ctx, c)
		}
	}
	if s.journal == "" {
		s.journal = st.value(ctx, "SELECT journal_mode FROM pragma_journal_mode")
	}
	blocks := "reads and writes"
	st.Lock = "EXCLUSIVE"
	if s.journal == "wal" {
		st.Lock, blocks = "WRITE", "writes"
	}
	if st.Work != engine.WorkNone {
		st.Blocks = blocks
	}
	return st.Forecast, st.err
}

func (s *statement) fail(format string, args ...any) {
	s.Failures = append(s.Failures, fmt.Sprintf(format, args...))
}

func (s *statement) ask(ctx context.Context, query string, params ...string) (rows [][]string) {
	if s.err == nil {
		rows, s.err = s.Ask(ctx, query, params...)
	}
	return rows
}

func (s *statement) value(ctx context.Context, query string, params ...string) string {
	if rows := s.ask(ctx, query, params...); len(rows) > 0 {
		return rows[0][0]
	}
	return ""
}

func (s *statement) pragma() {
	for name, setting := range map[string]*bool{"FOREIGN_KEYS": &s.checksKeys, "LEGACY_ALTER_TABLE": &s.legacy} {
		if value := s.Terms.After(name+" =", name+" ("); value != nil {
			*setting = slices.Contains([]string{"1", "ON", "TRUE", "YES"}, strings.ToUpper(value.Value()))
		}
	}
}

// change judges a part of CREATE or DROP.
func (s *statement) change(ctx context.Context, c *engine.Change) {
	switch {
	case c.Kind == engine.ChangeDropTable:
		s.orphaned[strings.ToLower(s.Table.Name.Name)] = c.Views
		s.dropRows()
	case c.Kind == engine.ChangeDrop && c.Index != nil && strings.HasPrefix(c.Name, "sqlite_autoindex_"):
		s.fail("The index %s belongs to a constraint, and cannot be dropped.", c.Name)
	case s.Terms.Begins("CREATE INDEX", "CREATE UNIQUE INDEX"):
		s.Work = engine.WorkScan
		const owner = "SELECT tbl_name FROM sqlite_schema WHERE name = ? COLLATE NOCASE"
		table := s.value(ctx, owner, c.Name)
		switch {
		case table != "" && !s.Gone(table) && !s.Gone(c.Name) && !s.Terms.Has("IF NOT EXISTS"):
			s.fail("The name %s is taken.", c.Name)
		case s.Table.Kind != engine.BaseTable:
			s.fail("A %s cannot have an index.", s.Table.Kind)
		case c.Terms.Has("RANDOM (", "SELECT", "CURRENT_TIMESTAMP", "CURRENT_DATE", "'now'"):
			s.fail("An index can hold neither a subquery nor a function whose result varies.")
		}
		s.collate(c)
	case s.Terms.Begins("CREATE"):
		c.Missing = false // A foreign key may name a table that does not exist yet.
		delete(s.orphaned, strings.ToLower(s.Table.Name.Name))
	}
}

// collate gives each key of a unique index the collation that is written after it.
func (s *statement) collate(c *engine.Change) {
	for i, key := range c.Index.Columns {
		if name := c.Terms.After(strings.Join(s.Lex(key), " ") + " COLLATE").Value(); name != "" {
			c.Index.Columns[i] += " COLLATE " + s.dialect.Quote(name)
		}
	}
}

// dropRows follows the DELETE with which DROP TABLE begins while foreign keys are enforced.
func (s *statement) dropRows() {
	for _, key := range s.Keys {
		if !s.checksKeys || key.To != s.Table.Name || key.From == key.To || s.Stored.Name == "" {
			continue
		}
		var from, to []string
		for i, column := range key.FromColumns {
			from, to = append(from, s.dialect.Quote(column)), append(to, s.dialect.Quote(key.ToColumns[i]))
		}
		misfit := engine.Misfit{Table: key.From, Problem: "Rows of " + key.From.Name + " refer to its rows."}
		misfit.Where = fmt.Sprintf("(%s) IN (SELECT %s FROM %s)",
			strings.Join(from, ", "), strings.Join(to, ", "), s.dialect.QuoteName(s.Stored))
		if key.OnDelete != "" {
			misfit.Altered = true
			misfit.Problem = "ON DELETE " + key.OnDelete + " reaches the rows of " + key.From.Name +
				" that refer to it."
		}
		s.Misfits = append(s.Misfits, misfit)
	}
}
