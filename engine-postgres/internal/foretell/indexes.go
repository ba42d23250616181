package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (s *statement) createIndex(ctx context.Context) {
	concurrently := s.Terms.Has("INDEX CONCURRENTLY")
	s.take(shareUpdateExclusive, engine.WorkNone)
	if !concurrently {
		s.take(share, engine.WorkNone)
		s.Safer = insertAfter(s.SQL, "INDEX", "CONCURRENTLY", !s.facts.partitioned)
	}
	for _, c := range s.Changes {
		s.checkIndex(ctx, c)
		c.Unchecked = s.facts.partitioned && s.Terms.Has("ON ONLY")
		if !c.Unchecked {
			s.Work = engine.WorkScan
		}
		switch {
		case s.Table.Kind == engine.View, s.Table.Kind == engine.ForeignTable:
			s.fail("A %s cannot have an index.", s.Table.Kind)
		case concurrently && s.facts.partitioned:
			s.fail("An index of a partitioned table cannot be built CONCURRENTLY. Build one on each partition first.")
		case s.volatility(ctx, strings.Join(c.Index.Columns, ", ")+", "+c.Index.Where) == engine.WorkRewrite:
			s.fail("The functions in an index must be immutable.")
		default:
			s.checkImmutable(ctx, c)
		}
	}
}

func (s *statement) checkIndex(ctx context.Context, c *engine.Change) {
	index := c.Index
	keys := s.Lex(strings.Join(index.Columns, " , "))
	if c.Terms.Has("NULLS NOT DISTINCT") {
		c.Compared = ""
		if s.version < 15 {
			s.fail("NULLS NOT DISTINCT needs PostgreSQL 15.")
		}
	}
	if s.facts.parent && !s.facts.partitioned && index.Unique && c.Compared != "" {
		c.Compared += " AND tableoid = " + s.facts.oid // The index leaves out the rows of children.
	}
	for name, column := range s.facts.columns {
		if index.Unique && column.partitionKey && !keys.Names(name) {
			s.fail("A unique key of a partitioned table must include %s, which partitions it.", name)
		}
	}
	if index.Unique && index.Method != "" && index.Method != "btree" {
		s.fail("Only a btree index can be unique.")
	}
	if c.Name != "" && !s.Gone(c.Name) && !c.Terms.Has("USING INDEX", "IF NOT EXISTS") {
		name := s.dialect.QuoteName(engine.Name{Schema: s.Table.Name.Schema, Name: c.Name})
		listed := slices.ContainsFunc(s.Table.Indexes, func(other engine.Index) bool { return other.Name == c.Name })
		if !listed && s.value(ctx, "SELECT pg_catalog.to_regclass($1)::oid", name) != "" && !s.renamedIndexes {
			s.fail("The name %s is taken.", c.Name)
		}
	}
	s.checkClasses(ctx, c)
}

// checkClasses notes a column whose type the method of the index cannot take without an operator class.
func (s *statement) checkClasses(ctx context.Context, c *engine.Change) {
	const query = `SELECT 1 FROM pg_catalog.pg_opclass o JOIN pg_catalog.pg_am m ON m.oid = o.opcmethod
		WHERE o.opcdefault AND m.amname = $1 AND (o.opcintype = $2::text::oid OR o.opcintype IN (
		  SELECT casttarget FROM pg_catalog.pg_cast WHERE castsource = $2::text::oid AND castmethod = 'b' AND castcontext = 'i'))`
	method := c.Index.Method
	if method == "" {
		method = "btree"
	}
	for _, key := range c.Index.Columns {
		terms := s.Lex(key)
		name, _ := nameAt(terms)
		t := s.typeOfColumn(ctx, s.Table, name.Name)
		classed := len(terms) != 1 || !c.Terms.Has(terms[0]+" )", terms[0]+" ,")
		if classed || t == nil || t.made || s.extended || strings.ContainsAny(t.category, "AECR") {
			continue
		}
		if s.value(ctx, query, method, t.baseOID) == "" {
			s.fail("The type of %s has no default operator class for %s.", name.Name, method)
		}
	}
}

// checkImmutable notes a function in an index of which no form is immutable, and doubts one of which only some are.
func (s *statement) checkImmutable(ctx context.Context, c *engine.Change) {
	const query = `SELECT pg_catalog.bool_and(provolatile <> 'i'), pg_catalog.bool_or(provolatile <> 'i')
		FROM pg_catalog.pg_proc WHERE proname = $1`
	terms := s.Lex(strings.Join(c.Index.Columns, ", ") + ", " + c.Index.Where)
	if terms.Has("CURRENT_DATE", "CURRENT_TIMESTAMP", "LOCALTIMESTAMP") {
		s.fail("The functions in an index must be immutable.")
	}
	zoned := !terms.Has("AT TIME ZONE") && slices.ContainsFunc(s.Table.Columns, func(column engine.Column) bool {
		t := s.Lex(column.Type)
		return terms.Names(column.Name) && (t.Begins("TIMESTAMPTZ") || t.Begins("TIMESTAMP") && t.Has("WITH"))
	})
	for i := 1; i < len(terms); i++ {
		name, _ := nameAt(terms[i-1 : i])
		if _, made := s.volatile[name.Name]; terms[i] != "(" || made {
			continue
		}
		for _, row := range s.ask(ctx, query, name.Name) {
			if row[0] == yes {
				s.fail("%s is not immutable, as a function in an index must be.", name.Name)
			} else if row[1] == yes && !immutableForm(name.Name, terms[i:], zoned) {
				s.doubt("Only some forms of %s are immutable, as a function in an index must be.", name.Name)
			}
		}
	}
	if zoned && terms.Has("::", "CAST") {
		s.doubt("A cast of a timestamp may depend on the time zone, which an index may not.")
	}
}

// immutableForm reports that a call is of the immutable form of a function that also has others.
func immutableForm(name string, arguments engine.Terms, zoned bool) bool {
	inside, _ := bracketed(arguments)
	switch name {
	case "date_trunc", "date_part", "extract", "date":
		return !zoned
	case "to_tsvector":
		return len(inside) > 1 && strings.HasPrefix(inside[0], "'") // The configuration is named.
	default:
		return name == "length"
	}
}
