// Package foretell knows which lock and work each change of the schema takes on PostgreSQL, and what makes it fail.
package foretell

import (
	"context"
	"embed"
	"fmt"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

//go:embed sql
var queries embed.FS

// A Script remembers what the core does not follow of the statements so far.
type Script struct {
	version int
	dialect *engine.Dialect

	tables map[engine.Name]*facts
	// types holds those that were looked up by their text, and own those that the script has made, by name.
	// An entry is nil where there is no such type.
	types, own map[string]*dataType
	// volatile says of each function that the script has made whether it is.
	volatile map[string]bool
	// released holds the descriptions of what CASCADE has taken, and the columns and defaults that were replaced.
	released map[string]bool
	// zone is the time zone that the script has set, if any.
	zone string
	// patient says that it has set a lock timeout, extended that it has added an extension,
	// and relabelled that it has changed the values of a type.
	patient, extended, relabelled bool
	// renamedIndexes says that today's names of indexes may be free by now.
	renamedIndexes bool
}

// NewScript starts a script on a server of that major version.
func NewScript(version int, d *engine.Dialect) *Script {
	return &Script{
		version: version, dialect: d, tables: map[engine.Name]*facts{}, types: map[string]*dataType{},
		own: map[string]*dataType{}, volatile: map[string]bool{}, released: map[string]bool{},
	}
}

// A statement is one that is being foretold.
type statement struct {
	*Script
	*engine.DDL
	engine.Forecast
	facts *facts
	lock  lock
	// slow holds the changes that go through the rows.
	slow map[*engine.Change]bool
	// err is the first failure to read the catalog.
	err error
}

// Foretell judges the next statement.
func (s *Script) Foretell(ctx context.Context, ddl *engine.DDL) (engine.Forecast, error) {
	st := &statement{Script: s, DDL: ddl, slow: map[*engine.Change]bool{}}
	st.facts = st.factsOf(ctx)
	st.Rejections = []string{"22", "23", "42846", "42883", "42804", "42704"}
	if s.relabelled {
		st.Rejections = []string{"22001", "22003", "22012"}
	}
	st.dispatch(ctx)
	if st.Work != engine.WorkNone && st.facts.filtered {
		st.doubt("Row security hides some rows from this account.")
	}
	st.Lock, st.Blocks = st.lock.String(), st.lock.blocks()
	if st.Blocks != "" && !s.patient {
		st.Patience = "SET lock_timeout = '5s'"
	}
	st.findHolders(ctx)
	return st.Forecast, st.err
}

func (s *statement) dispatch(ctx context.Context) {
	terms := s.Terms
	switch {
	case s.Table == nil:
		s.tableless(ctx)
	case terms.Begins("ALTER") && len(s.Changes) > 0:
		s.alterTable(ctx)
	case terms.Begins("CREATE INDEX", "CREATE UNIQUE INDEX"):
		s.createIndex(ctx)
	case terms.Begins("DROP"):
		s.drop(ctx)
	case terms.Begins("TRUNCATE"):
		s.truncate()
	case terms.Begins("CREATE") && terms[:min(4, len(terms))].Has("TABLE"):
		s.createTable(ctx)
	default:
		s.maintain()
	}
}

// ask runs one of the files in sql, or else the text itself.
func (s *statement) ask(ctx context.Context, query string, params ...string) [][]string {
	if text, err := queries.ReadFile("sql/" + query + ".sql"); err == nil {
		query = string(text)
	}
	if s.err != nil {
		return nil
	}
	rows, err := s.Ask(ctx, query, params...)
	s.err = err
	return rows
}

// value returns the first value of a query, or nothing.
func (s *statement) value(ctx context.Context, query string, params ...string) string {
	if rows := s.ask(ctx, query, params...); len(rows) > 0 {
		return rows[0][0]
	}
	return ""
}

func (s *statement) take(l lock, work engine.Work) {
	s.lock, s.Work = max(s.lock, l), max(s.Work, work)
}

func (s *statement) fail(format string, args ...any) {
	s.Failures = append(s.Failures, fmt.Sprintf(format, args...))
}

func (s *statement) doubt(format string, args ...any) {
	s.Doubts = append(s.Doubts, fmt.Sprintf(format, args...))
}

func (s *statement) quote(name string) string { return s.dialect.Quote(name) }

// nameAt returns the name, perhaps with a schema, with which terms begin.
func nameAt(terms engine.Terms) (name engine.Name, rest engine.Terms) {
	for len(terms) > 0 {
		name.Schema, name.Name = name.Name, strings.ToLower(terms[0])
		if strings.HasPrefix(terms[0], `"`) {
			name.Name = strings.ReplaceAll(terms[0][1:len(terms[0])-1], `""`, `"`)
		}
		terms = terms[1:]
		if !terms.Begins(".") {
			break
		}
		terms = terms[1:]
	}
	return name, terms
}

// bracketed returns what the parentheses at the start of terms hold, and what follows them.
func bracketed(terms engine.Terms) (inside, rest engine.Terms) {
	depth := 0
	for i, term := range terms {
		depth += map[string]int{"(": 1, ")": -1}[term]
		if depth == 0 && i > 0 {
			return terms[1:i], terms[i+1:]
		}
		if depth == 0 {
			break
		}
	}
	return nil, terms
}

func join(terms engine.Terms) string { return strings.Join(terms, " ") }
