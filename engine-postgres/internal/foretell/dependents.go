package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A dependent is an object that needs another.
type dependent struct {
	direct               bool
	catalog, description string
}

// dependents returns what still needs an object of a catalog or, if number is not zero, a column.
func (s *statement) dependents(ctx context.Context, catalog, oid, number string) (found []dependent) {
	if oid == "" || number == "" {
		return nil
	}
	for _, row := range s.ask(ctx, "dependents", "pg_catalog."+catalog, oid, number) {
		d := dependent{direct: row[0] == yes, catalog: row[1], description: row[2]}
		names := strings.Split(row[3], "\n")
		path := names[min(1, len(names)-1):]
		gone := slices.ContainsFunc(path, s.Gone) || s.released[d.description] ||
			s.released[d.catalog+" "+strings.Join(path, ".")]
		if !gone {
			found = append(found, d)
		}
	}
	if !slices.ContainsFunc(found, func(d dependent) bool { return d.direct }) {
		return nil
	}
	return found
}

// release notes that a column's type or default, which are in those catalogs, no longer need what they did.
func (s *statement) release(c *engine.Change, catalogs ...string) {
	for _, catalog := range catalogs {
		s.released[catalog+" "+s.Stored.Name+"."+c.Name] = true
	}
}

// withViews adds the views that the core knows of, which include those that the script has made.
func withViews(found []dependent, c *engine.Change) []dependent {
	for _, view := range c.Views {
		listed := slices.ContainsFunc(found,
			func(d dependent) bool { return strings.Contains(d.description, view.Name) })
		if !listed {
			found = append(found, dependent{true, "pg_class", "view " + view.Name})
		}
	}
	return found
}

// withKeys adds the foreign keys of other tables that refer to the column or, if that is empty, to the table.
func (s *statement) withKeys(found []dependent, column string) []dependent {
	for _, key := range s.Keys {
		refers := key.To == s.Table.Name &&
			(slices.Contains(key.ToColumns, column) || column == "" && key.From != key.To)
		listed := key.Name != "" && slices.ContainsFunc(found, func(d dependent) bool {
			return strings.Contains(d.description, key.Name) || s.released[d.description]
		})
		if refers && !listed {
			found = append(found, dependent{true, "pg_constraint", "a foreign key of " + key.From.Name})
		}
	}
	return found
}

// dropWith notes what becomes of the dependents of something that is dropped.
func (s *statement) dropWith(terms engine.Terms, what string, found []dependent) {
	if !terms.Has("CASCADE") {
		s.refuse(what+" is needed by %s. Drop them first, or add CASCADE to lose them.", found)
		return
	}
	for _, d := range found {
		s.Cascades, s.released[d.description] = append(s.Cascades, d.description), true
	}
}

func (s *statement) refuse(sentence string, found []dependent) {
	var direct []string
	for _, d := range found {
		if d.direct {
			direct = append(direct, d.description)
		}
	}
	if len(direct) > 0 {
		s.fail("%s", strings.Replace(sentence, "%s", strings.Join(direct, ", "), 1))
	}
}

func (s *statement) drop(ctx context.Context) {
	if s.Terms.Begins("DROP INDEX CONCURRENTLY") {
		s.take(shareUpdateExclusive, engine.WorkNone)
	} else {
		s.take(accessExclusive, engine.WorkNone)
	}
	for _, c := range s.Changes {
		switch {
		case c.Kind == engine.ChangeDropTable:
			found := withViews(s.dependents(ctx, "pg_class", s.facts.oid, "0"), c)
			s.dropWith(s.Terms, s.Table.Name.Name, s.withKeys(found, ""))
			c.Views, s.renamedIndexes = nil, true
			delete(s.tables, engine.Name{Name: s.Table.Name.String()})
		case c.Kind == engine.ChangeDrop && s.facts.constraints[c.Name] != nil &&
			s.facts.constraints[c.Name].kind != "c":
			s.fail("The index %s belongs to a constraint. Drop that instead.", c.Name)
		case c.Kind == engine.ChangeDrop:
			index := s.dialect.QuoteName(engine.Name{Schema: s.Stored.Schema, Name: c.Name})
			oid := s.value(ctx, "SELECT pg_catalog.to_regclass($1)::oid", index)
			s.dropWith(s.Terms, "The index "+c.Name, s.dependents(ctx, "pg_class", oid, "0"))
			if s.Terms.Has("CONCURRENTLY") && (s.facts.partitioned || s.Terms.Has("CASCADE", ",")) {
				s.fail("CONCURRENTLY drops just one index, without CASCADE, and none of a partitioned table.")
			}
		case s.Terms.Begins("DROP TRIGGER") && !s.Terms.Has("IF EXISTS") && !s.released["trigger "+c.Name]:
			if !slices.ContainsFunc(s.Table.Triggers, func(t engine.Trigger) bool { return t.Name == c.Name }) {
				s.doubt("No enabled trigger of the name %s was found.", c.Name)
			}
		}
	}
}

func (s *statement) truncate() {
	s.take(accessExclusive, engine.WorkNone)
	var found []dependent
	for _, key := range s.Keys {
		if key.To == s.Table.Name && key.From != key.To {
			found = append(found, dependent{direct: true, description: "the rows of " + key.From.Name})
		}
	}
	if s.Terms.Has("CASCADE") && len(found) > 0 {
		s.Cascades = append(s.Cascades, "the rows of any table that refers to these")
	}
	s.dropWith(s.Terms, s.Table.Name.Name, found)
}

// dropObjects judges the DROP of something that belongs to no table.
func (s *statement) dropObjects(ctx context.Context) {
	catalog, lookup := "", ""
	switch s.Terms[min(1, len(s.Terms)-1)] {
	case "TYPE", "DOMAIN":
		catalog, lookup = "pg_type", "SELECT pg_catalog.to_regtype($1)::oid"
	case "SEQUENCE":
		catalog, lookup = "pg_class", "SELECT pg_catalog.to_regclass($1)::oid"
	case "SCHEMA":
		catalog, lookup = "pg_namespace", "SELECT pg_catalog.to_regnamespace($1)::oid"
	case "FUNCTION", "PROCEDURE", "ROUTINE", "AGGREGATE":
		catalog, lookup = "pg_proc", "SELECT pg_catalog.to_regproc($1)::oid"
	case "EXTENSION":
		catalog, lookup = "pg_extension",
			"SELECT oid FROM pg_catalog.pg_extension WHERE extname = pg_catalog.btrim($1, '\"')"
	default:
		s.doubt("What depends on it was not looked for.")
		return
	}
	for _, c := range s.Changes {
		oid := s.value(ctx, lookup, c.SQL)
		made, known := s.own[c.Name]
		if catalog == "pg_type" {
			if known && made != nil {
				oid = made.oid
			}
			s.own[c.Name] = nil
		}
		switch {
		case oid != "":
			s.dropWith(s.Terms, c.Name, s.dependents(ctx, catalog, oid, "0"))
		case catalog == "pg_proc", s.released["made "+c.Name]:
			s.doubt("%s is not one object of today, so what depends on it is not known.", c.Name)
		case !s.Terms.Has("IF EXISTS"):
			s.fail("There is no %s.", c.SQL)
		}
	}
}
