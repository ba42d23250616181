package foretell

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A dataType is a type as a column has it. For a domain, all but domain and what follows it are those of its base.
type dataType struct {
	// oid is empty for a type that the script has made.
	oid, name, category string
	// size holds the length or the precision and the scale, and fields the words that restrict an interval.
	size   []int
	fields string
	// element is the text of an array's type of element.
	element string
	labels  []string

	// domain is its name, fallback its default, and baseOID that of the type beneath it.
	domain, fallback, baseOID string
	constrained, notNull      bool
	// made says that a query of today does not know it by this name.
	made bool
}

func serialBase(text string) string {
	return map[string]string{
		"smallserial": "int2", "serial2": "int2", "serial": "int4", "serial4": "int4", "bigserial": "int8",
		"serial8": "int8",
	}[strings.ToLower(text)]
}

// typeOf returns nil if there is no such type.
func (s *statement) typeOf(ctx context.Context, text string) *dataType {
	if base := serialBase(text); base != "" {
		text = base
	}
	terms := s.Lex(text)
	name, rest := nameAt(terms)
	if own, ok := s.own[name.Name]; ok {
		if own != nil && len(rest) > 0 {
			return &dataType{name: "_" + name.Name, category: "A", made: true}
		}
		return own
	}
	if known, ok := s.types[text]; ok {
		return known
	}
	rows := s.ask(ctx, "type", text)
	if failure, ok := errors.AsType[*engine.Error](s.err); ok && failure.Code == engine.CodeSQL {
		s.err = nil // The text is not that of a type.
	}
	if len(rows) == 0 {
		return nil
	}
	row := rows[0]
	t := &dataType{oid: row[0], baseOID: row[0], name: row[1], category: row[2], element: row[7]}
	t.size, t.fields = sizeOf(t.name, terms)
	if row[3] != "" {
		t = domainOver(s.typeOf(ctx, row[3]), dataType{
			oid: row[0], domain: row[1], constrained: row[4] == yes, notNull: row[5] == yes, fallback: row[6],
		})
	}
	s.types[text] = t
	return t
}

func domainOver(base *dataType, own dataType) *dataType {
	if base == nil {
		return nil
	}
	t := *base
	t.oid, t.domain, t.made, t.fallback = own.oid, own.domain, own.made, own.fallback
	t.constrained, t.notNull = t.constrained || own.constrained, t.notNull || own.notNull
	return &t
}

func sizeOf(name string, terms engine.Terms) (size []int, fields string) {
	name = strings.TrimPrefix(name, "_")
	inside, _ := bracketed(terms[max(slices.Index(terms, "("), 0):])
	for text := range strings.SplitSeq(strings.Join(inside, ""), ",") {
		if n, err := strconv.Atoi(text); err == nil {
			size = append(size, n)
		}
	}
	switch {
	case name == "float4", name == "float8":
		return nil, ""
	case name == "numeric" && len(size) == 1:
		return append(size, 0), ""
	case size == nil && (name == "bit" || name == "bpchar") && !terms.Has("BPCHAR"):
		return []int{1}, ""
	case name == "interval":
		fields, _, _ = strings.Cut(join(terms[1:]), "(")
	}
	return size, strings.TrimSpace(fields)
}

// newType returns what CREATE TYPE or CREATE DOMAIN makes of the terms after the name.
func (s *statement) newType(ctx context.Context, kind, name string, rest engine.Terms) *dataType {
	if kind == "TYPE" {
		t := &dataType{name: name, category: "U", made: true}
		if rest.Begins("AS ENUM") {
			t.category, t.labels = "E", literals(rest)
		}
		return t
	}
	if rest.Begins("AS") {
		rest = rest[1:]
	}
	end := 0
	for end < len(rest) && !rest[end:].Begins("COLLATE", "DEFAULT", "CONSTRAINT", "NOT", "NULL", "CHECK") {
		end++
	}
	notNull := rest.Has("NOT NULL") && !rest.Has("IS NOT NULL")
	own := dataType{domain: name, made: true, notNull: notNull, constrained: notNull || rest.Has("CHECK")}
	own.fallback, _, _ = strings.Cut(join(rest.After("DEFAULT")), " CHECK ")
	return domainOver(s.typeOf(ctx, join(rest[:end])), own)
}

func (s *statement) noType(text string) {
	if s.extended {
		s.take(unknownLock, engine.WorkUnknown)
		s.doubt("The type %s is not known today, but an extension may bring it.", text)
		return
	}
	s.fail("There is no type %s.", text)
}

// A conversion is what it takes to turn values of one type into those of another.
type conversion struct {
	// assignable says that it needs no USING, and free that the stored bytes stay.
	assignable, free bool
	// reordered says that indexes must be built again even so.
	reordered bool
}

func (s *statement) convert(ctx context.Context, from, to *dataType) (c conversion) {
	size := from.size
	switch {
	case from.domain != "" && from.domain == to.domain:
		return conversion{assignable: true, free: true}
	case from.domain != "":
		size = nil // The server does not look at the length that a domain sets.
	}
	switch {
	case from.baseOID == to.baseOID && from.name == to.name:
		c = conversion{assignable: true, free: true}
	case from.category == "A" && to.category == "A":
		fromElement, toElement := s.typeOf(ctx, from.element), s.typeOf(ctx, to.element)
		c.assignable = fromElement != nil && toElement != nil && s.convert(ctx, fromElement, toElement).assignable
	default:
		c, size = s.cast(ctx, from, to), nil
	}
	c.free = c.free && !to.constrained && holds(to, size, from.fields)
	return c
}

func (s *statement) cast(ctx context.Context, from, to *dataType) (c conversion) {
	c.assignable = to.category == "S"
	if from.baseOID == "" || to.baseOID == "" {
		return c
	}
	const query = `SELECT castcontext, castmethod FROM pg_catalog.pg_cast
		WHERE castsource = $1::text::oid AND casttarget = $2::text::oid`
	for _, row := range s.ask(ctx, query, from.baseOID, to.baseOID) {
		c.assignable, c.free = row[0] != "e", row[1] == "b"
	}
	pair := min(from.name, to.name) + " " + max(from.name, to.name)
	c.reordered = pair != "text varchar" && pair != "cidr inet"
	if pair == "timestamp timestamptz" && s.version >= 12 {
		zone := s.zone
		if zone == "" {
			zone = s.value(ctx, "SELECT pg_catalog.current_setting('TimeZone')")
		}
		zone = strings.TrimPrefix(strings.ToUpper(zone), "ETC/")
		c.free = slices.Contains([]string{"UTC", "UCT", "GMT", "GMT0", "UTC0", "ZULU", "UNIVERSAL", "0"}, zone)
	}
	return c
}

// holds reports whether the server sees, without a look at the rows, that values of that size fit the type.
func holds(to *dataType, size []int, fields string) bool {
	const finest = 6
	switch {
	case to.fields != "" && to.fields != fields:
		return false
	case to.size == nil, slices.Equal(to.size, size):
		return true
	}
	switch to.name {
	case "varchar", "varbit":
		return size != nil && to.size[0] >= size[0]
	case "numeric":
		return size != nil && to.size[0] >= size[0] && to.size[1] == size[1]
	case "timestamp", "timestamptz", "time", "timetz", "interval":
		return to.size[0] >= finest || size != nil && to.size[0] >= size[0]
	default:
		return false
	}
}

// volatility returns the work that it takes to give every row the value of a default.
func (s *statement) volatility(ctx context.Context, expression string) (work engine.Work) {
	const query = `SELECT pg_catalog.bool_and(p.provolatile = 'v' AND l.lanname <> 'sql'), pg_catalog.bool_or(p.provolatile = 'v')
		FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_language l ON l.oid = p.prolang WHERE p.proname = $1`
	terms := s.Lex(expression)
	for i := 1; i < len(terms); i++ {
		if terms[i] != "(" || terms[max(i-2, 0):].Begins("::", "AS") {
			continue
		}
		name, _ := nameAt(terms[i-1 : i])
		if volatile, made := s.volatile[name.Name]; made {
			if volatile {
				work = max(work, engine.WorkUnknown)
			}
			continue
		}
		for _, row := range s.ask(ctx, query, name.Name) {
			switch {
			case row[0] == yes, row[1] == "" && strings.HasPrefix(name.Name, "uuid_generate_v"):
				work = engine.WorkRewrite
			case row[1] == yes, row[1] == "" && s.extended:
				work = max(work, engine.WorkUnknown) // One in SQL counts as its body does, if that can be inlined.
			}
		}
	}
	return work
}
