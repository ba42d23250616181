package foretell

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// maintain judges the statements on a table that change none of its columns or constraints.
func (s *statement) maintain() {
	terms, concurrently := s.Terms, s.Terms.Has("CONCURRENTLY") &&
		!s.Terms.Has("CONCURRENTLY FALSE", "CONCURRENTLY OFF")
	switch terms[0] {
	case "VACUUM":
		if terms.Has("FULL") && !terms.Has("FULL FALSE", "FULL OFF", "FULL 0") {
			s.take(accessExclusive, engine.WorkRewrite)
		}
		s.take(shareUpdateExclusive, engine.WorkScan)
	case "ANALYZE", "ANALYSE":
		s.take(shareUpdateExclusive, engine.WorkNone)
	case "CLUSTER":
		s.cluster()
	case "REINDEX":
		s.take(shareUpdateExclusive, engine.WorkScan)
		if !concurrently {
			s.take(share, engine.WorkScan)
			s.Safer = insertAfter(s.SQL, "INDEX|TABLE|SCHEMA|DATABASE", "CONCURRENTLY", s.version >= 12)
		}
	case "REFRESH":
		s.refresh(concurrently)
	case "LOCK":
		s.take(lockNamed(terms.After("IN")), engine.WorkNone)
	case "COMMENT":
		s.take(accessShare, engine.WorkNone)
		if !terms.Begins("COMMENT ON CONSTRAINT", "COMMENT ON TRIGGER") {
			s.take(shareUpdateExclusive, engine.WorkNone)
		}
	case "INSERT", "UPDATE", "DELETE", "MERGE", "WITH":
		s.take(rowExclusive, engine.WorkNone)
	case "COPY":
		s.take(rowExclusive, engine.WorkNone)
		s.doubt("The rows that it copies were not checked.")
	default:
		s.define()
	}
}

func (s *statement) define() {
	switch terms := s.Terms; {
	case terms.Begins("ALTER INDEX") && terms.Has("SET TABLESPACE"):
		s.take(accessExclusive, engine.WorkUnknown)
	case terms.Begins("ALTER INDEX"):
		s.take(noLock, engine.WorkNone)
		s.renamedIndexes = true
	case terms.Begins("CREATE OR REPLACE") && s.Table.Kind == engine.View && s.Gone(s.Table.Name.Name) &&
		!terms.Has("TRIGGER", "RULE"):
		s.take(accessExclusive, engine.WorkNone)
		s.doubt("It fails unless the view keeps the names, types and order of its columns, which was not checked.")
	case terms.Begins("CREATE STATISTICS"):
		s.take(shareUpdateExclusive, engine.WorkNone)
	case terms.Begins("CREATE") && terms[:min(5, len(terms))].Has("TRIGGER"):
		s.take(shareRowExclusive, engine.WorkNone)
		name, _ := nameAt(terms.After("TRIGGER"))
		exists := slices.ContainsFunc(s.Table.Triggers, func(t engine.Trigger) bool { return t.Name == name.Name })
		if exists && !s.Gone(name.Name) && !terms.Has("OR REPLACE") {
			s.fail("The trigger %s exists already.", name.Name)
		}
		s.released["trigger "+name.Name] = true
	case terms.Begins("CREATE MATERIALIZED VIEW") && !terms.Has("WITH NO DATA"), terms.Has("SET TABLESPACE"):
		s.take(accessExclusive, engine.WorkUnknown)
	default:
		s.take(accessExclusive, engine.WorkNone)
	}
}

func lockNamed(terms engine.Terms) lock {
	for l := accessShare; l < accessExclusive; l++ {
		if terms.Begins(l.String() + " MODE") {
			return l
		}
	}
	return accessExclusive
}

func (s *statement) cluster() {
	s.take(accessExclusive, engine.WorkRewrite)
	if s.Table == nil {
		return
	}
	name, _ := nameAt(s.Terms.After("USING"))
	at := slices.IndexFunc(s.Table.Indexes, func(index engine.Index) bool { return index.Name == name.Name })
	switch {
	case name.Name == "" && !s.facts.clustered:
		s.fail("No index of the table has been chosen to cluster it by.")
	case name.Name != "" && at < 0:
		s.fail("The table has no index %s.", name.Name)
	case name.Name != "" && (s.Table.Indexes[at].Where != "" ||
		!slices.Contains([]string{"", "btree", "gist"}, s.Table.Indexes[at].Method)):
		s.fail("A table cannot be clustered by an index such as %s.", name.Name)
	}
	s.facts.clustered = true
}

func (s *statement) refresh(concurrently bool) {
	keyed := slices.ContainsFunc(s.Table.Indexes,
		func(index engine.Index) bool { return index.Unique && index.Where == "" })
	able := keyed && !s.facts.unpopulated
	s.facts.unpopulated = s.Terms.Has("WITH NO DATA")
	switch {
	case s.Table.Kind != engine.MaterializedView:
		s.fail("%s is not a materialized view.", s.Table.Name.Name)
	case concurrently:
		s.take(exclusive, engine.WorkScan)
		if !able {
			s.fail("CONCURRENTLY needs a view that is populated and has a unique index over all rows.")
		}
	case s.facts.unpopulated:
		s.take(accessExclusive, engine.WorkNone)
	default:
		s.take(accessExclusive, engine.WorkRewrite)
		s.Safer = insertAfter(s.SQL, "VIEW", "CONCURRENTLY", able)
	}
}

// insertAfter puts a word after the first of some keywords, or returns nothing unless that is possible.
func insertAfter(sql, keywords, word string, possible bool) string {
	at := regexp.MustCompile(`(?i)\b(` + keywords + `)\b`).FindStringIndex(sql)
	if at == nil || !possible || strings.ContainsAny(sql[:at[0]], "-/") {
		return ""
	}
	return sql[:at[1]] + " " + word + sql[at[1]:] + ";"
}

// tableless judges a statement that names no table, and remembers what later ones may meet.
func (s *statement) tableless(ctx context.Context) {
	terms := s.Terms
	kind := terms[min(1, len(terms)):]
	if kind.Begins("OR REPLACE") {
		kind = kind[2:]
	}
	switch terms[0] {
	case "VACUUM", "ANALYZE", "ANALYSE", "CLUSTER", "REINDEX":
		s.maintain()
	case "SET", "RESET":
		s.set()
	case "DROP":
		s.dropObjects(ctx)
	case "CREATE":
		s.create(ctx, kind)
	case "ALTER":
		s.alter(ctx, kind)
	}
}

func (s *statement) set() {
	value := s.Terms[len(s.Terms)-1:].Value()
	switch {
	case s.Terms.Has("LOCK_TIMEOUT"):
		s.patient = s.Terms.Begins("SET") && strings.ContainsAny(value, "123456789")
	case s.Terms.Has("TIMEZONE", "TIME ZONE"):
		s.zone = value
	}
}

func (s *statement) create(ctx context.Context, kind engine.Terms) {
	if len(kind) < 2 {
		return
	}
	named := kind[1:]
	if named.Begins("IF NOT EXISTS") {
		named = named[3:]
	}
	name, rest := nameAt(named)
	s.released["made "+name.Name] = true
	switch kind[0] {
	case "SCHEMA", "SEQUENCE":
		lookup := map[string]string{"SCHEMA": "to_regnamespace", "SEQUENCE": "to_regclass"}[kind[0]]
		exists := s.value(ctx, "SELECT pg_catalog."+lookup+"($1)::oid", s.dialect.QuoteName(name)) != ""
		if exists && !kind.Has("IF NOT EXISTS") && !s.Gone(name.Name) && !s.renamedIndexes {
			s.fail("%s exists already.", name.Name)
		}
	case "EXTENSION":
		s.extended = true
	case "FUNCTION":
		s.volatile[name.Name] = !rest.Has("IMMUTABLE", "STABLE")
	case "TYPE", "DOMAIN":
		if s.typeOf(ctx, s.dialect.QuoteName(name)) != nil && len(rest) > 0 {
			s.fail("The type %s exists already.", name.Name)
		}
		s.own[name.Name] = s.newType(ctx, kind[0], name.Name, rest)
	}
}

func (s *statement) alter(ctx context.Context, kind engine.Terms) {
	if len(kind) < 2 {
		return
	}
	name, rest := nameAt(kind[1:])
	newName, _ := nameAt(rest.After("RENAME TO"))
	s.released["made "+newName.Name] = true
	if !kind.Begins("TYPE", "DOMAIN") {
		if rest.Has("SET TABLESPACE") {
			s.take(accessExclusive, engine.WorkUnknown)
		}
		return
	}
	old := s.typeOf(ctx, s.dialect.QuoteName(name))
	switch {
	case old == nil:
		s.noType(name.Name)
	case newName.Name != "":
		renamed := *old
		renamed.made = true
		s.own[name.Name], s.own[newName.Name] = nil, &renamed
	case rest.Begins("ADD VALUE", "RENAME VALUE"):
		s.relabel(ctx, old, rest)
	case kind.Begins("DOMAIN") && rest.Begins("ADD", "SET NOT NULL", "VALIDATE"):
		old.constrained = true
		if !rest.Has("NOT VALID") {
			s.take(share, engine.WorkScan)
			s.doubt("It checks every column of that domain, whose values were not tried.")
		}
	case rest.Has("ATTRIBUTE") && rest.Begins("ALTER"):
		s.doubt("It fails if any table has a column of that type.")
	}
}

func (s *statement) relabel(ctx context.Context, enum *dataType, rest engine.Terms) {
	if enum.labels == nil && enum.oid != "" {
		const query = `SELECT pg_catalog.quote_literal(enumlabel) FROM pg_catalog.pg_enum
			WHERE enumtypid = $1::text::oid`
		for _, row := range s.ask(ctx, query, enum.oid) {
			enum.labels = append(enum.labels, row[0])
		}
	}
	given := literals(rest)
	if len(given) == 0 {
		return
	}
	added := given[0]
	if rest.Begins("RENAME") {
		added = given[len(given)-1]
		if !slices.Contains(enum.labels, given[0]) {
			s.fail("The type has no value %s.", given[0])
		}
		enum.labels = slices.DeleteFunc(enum.labels, func(label string) bool { return label == given[0] })
		s.Losses = append(s.Losses, "Code that uses the value "+given[0]+" fails from then on.")
	} else if len(given) > 1 && !slices.Contains(enum.labels, given[1]) {
		s.fail("The type has no value %s.", given[1])
	}
	if slices.Contains(enum.labels, added) && !rest.Has("IF NOT EXISTS") {
		s.fail("The type has the value %s already.", added)
	}
	enum.labels, s.relabelled = append(enum.labels, added), true
}

func literals(terms engine.Terms) []string {
	return slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return !strings.HasPrefix(term, "'") })
}
