package foretell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// castsOf returns the types through which USING takes the column, if that is all that it does.
func (s *statement) castsOf(c *engine.Change) (types []string, ok bool) {
	terms := s.Lex(c.Value)
	for len(terms) > 0 {
		inside, rest := bracketed(terms)
		if inside == nil || len(rest) > 0 {
			break
		}
		terms = inside
	}
	if terms.Begins("CAST (") && len(terms) > 5 && terms[3] == "AS" {
		if _, rest := bracketed(terms[1:]); len(rest) == 0 {
			terms = slices.Concat(engine.Terms{terms[2], "::"}, terms[4:len(terms)-1])
		}
	}
	if len(terms) == 0 {
		return nil, true
	}
	parts := strings.Split(join(terms), " :: ")
	isOperator := func(term string) bool { return term == "AT" || strings.ContainsAny(term[:1], "+-*/|<>=%'") }
	return parts[1:], s.Lex(parts[0]).Names(c.Old.Name) && len(s.Lex(parts[0])) == 1 &&
		!slices.ContainsFunc(terms, isOperator)
}

func (s *statement) changeType(ctx context.Context, c *engine.Change) engine.Work {
	s.refuseRetyping(ctx, c)
	from, to := s.typeOf(ctx, c.Old.Type), s.typeOf(ctx, c.New.Type)
	if to == nil || serialBase(c.New.Type) != "" {
		s.noType(c.New.Type)
	}
	if from == nil || to == nil {
		c.Unchecked = true
		s.doubt("The types of %s could not be looked up.", c.Old.Name)
		return engine.WorkUnknown
	}
	casts, plain := s.castsOf(c)
	direct := s.convert(ctx, from, to)
	free, last := plain, from
	for _, text := range casts {
		next := s.typeOf(ctx, text)
		plain = plain && next != nil
		if plain {
			free, last = free && s.convert(ctx, last, next).free, next
		}
	}
	final := s.convert(ctx, last, to)
	s.refuseConversion(c, to, direct, plain && !final.assignable)
	s.refuseKeys(ctx, c, to)
	s.release(c, "pg_class", "pg_attrdef")
	own := s.quote(c.Old.Name)
	if free && plain && final.free {
		c.Value = ""
		return s.rebuilds(c, direct.reordered)
	}
	value := cmp.Or(c.Value, own)
	if plain && to.made {
		value = own
	}
	if !plain {
		s.matchResult(c, to)
	}
	s.fit(c.New, to, value)
	c.Value = "CAST(" + value + " AS " + c.New.Type + ")"
	if to.made {
		c.Value = "CAST(" + value + " AS text)"
	}
	if plain && from.category == to.category && strings.ContainsAny(to.category, "NDS") && !widens(from, to) {
		problem := fmt.Sprintf("Some values of %s are rounded or cut to fit %s.", c.Old.Name, c.New.Type)
		s.Misfits = append(s.Misfits, engine.Misfit{Where: c.Value + " <> " + own, Problem: problem, Altered: true})
	}
	return engine.WorkRewrite
}

// matchResult has the server refuse a USING whose result is of another category, where no cast is made unasked.
func (s *statement) matchResult(c *engine.Change, to *dataType) {
	const numbers = " int2 int4 int8 numeric float4 float8 "
	sample := to.name
	switch {
	case strings.Contains(numbers, " "+to.name+" "):
		sample = "numeric"
	case !slices.Contains([]string{"bool", "uuid", "date", "timestamp", "timestamptz"}, to.name):
		return
	}
	where := "false AND COALESCE(" + c.Value + ", CAST(NULL AS " + sample + ")) IS NULL"
	s.Misfits = append(s.Misfits,
		engine.Misfit{Where: where, Problem: "Some values of USING are not of type " + c.New.Type + "."})
}

func widens(from, to *dataType) bool {
	return strings.HasPrefix(from.name, "int") && !strings.HasPrefix(to.name, "float") || to.name == "text" ||
		to.name == "bpchar"
}

func (s *statement) refuseConversion(c *engine.Change, to *dataType, direct conversion, unassignable bool) {
	dropsDefault := slices.ContainsFunc(s.Changes, func(other *engine.Change) bool {
		return other.Old != nil && other.Old.Name == c.Old.Name && other.Terms.Has("DROP DEFAULT")
	})
	indexed := slices.ContainsFunc(s.Table.Indexes, func(index engine.Index) bool {
		return index.Method == "" && slices.Contains(index.Columns, c.Old.Name)
	})
	switch {
	case unassignable:
		s.fail("%s cannot become %s by itself. It needs USING with a cast.", c.Old.Name, c.New.Type)
	case !direct.assignable && !dropsDefault && (c.Old.Default != nil || c.Old.Expression != ""):
		s.fail("The default of %s cannot become %s by itself. Drop it first.", c.Old.Name, c.New.Type)
	case s.facts.columns[c.Name].identity && !slices.Contains([]string{"int2", "int4", "int8"}, to.name):
		s.fail("An identity column must be smallint, integer or bigint.")
	case indexed && unordered(to):
		s.fail("%s has an index, which %s cannot have.", c.Old.Name, c.New.Type)
	case c.Old.Expression != "" && c.Value != "":
		s.fail("A generated column takes no USING.")
	}
}

func unordered(t *dataType) bool { return t.name == "json" || t.name == "xml" || t.category == "G" }

// refuseRetyping names the objects that keep a column from changing its type.
func (s *statement) refuseRetyping(ctx context.Context, c *engine.Change) {
	found := slices.DeleteFunc(s.columnDependents(ctx, c),
		func(d dependent) bool { return d.catalog == "pg_constraint" })
	s.refuse("The type of "+c.Old.Name+" cannot change while it is used by %s.", found)
}

func (s *statement) columnDependents(ctx context.Context, c *engine.Change) []dependent {
	found := withViews(s.dependents(ctx, "pg_class", s.facts.oid, s.facts.columns[c.Name].number), c)
	listed := slices.ContainsFunc(found, func(d dependent) bool { return d.catalog == "pg_attrdef" })
	for _, column := range s.Table.Columns {
		computed := s.Lex(column.Expression).Names(c.Old.Name) && !s.drops(column.Name)
		if computed && !listed && (s.version >= 15 || c.Kind == engine.ChangeType) {
			found = append(found, dependent{true, "pg_attrdef", "the generated column " + column.Name})
		}
	}
	return found
}

func (s *statement) drops(column string) bool {
	return slices.ContainsFunc(s.Changes, func(c *engine.Change) bool {
		return c.Kind == engine.ChangeDropColumn && c.Old.Name == column
	})
}

// refuseKeys notes a foreign key whose two ends could no longer be compared.
func (s *statement) refuseKeys(ctx context.Context, c *engine.Change, to *dataType) {
	from := s.typeOf(ctx, c.Old.Type)
	for _, key := range s.Keys {
		starts := key.From == s.Table.Name && slices.Contains(key.FromColumns, c.Old.Name)
		ends := key.To == s.Table.Name && slices.Contains(key.ToColumns, c.Old.Name)
		switch {
		case !starts && !ends:
		case from.category != to.category && key.From != key.To, starts && !ends && !refers(to, from) &&
			key.From != key.To:
			s.fail("The foreign key %s cannot compare %s with its other end.", key.Name, c.New.Type)
		case c.Value != "":
			s.doubt("The foreign key %s is checked again, which was not tried on the new values.", key.Name)
		}
	}
}

// refers reports whether a column of one type can refer to one of another.
func refers(from, to *dataType) bool {
	if from.category != to.category {
		return false
	}
	return !strings.HasPrefix(to.name, "int") || strings.HasPrefix(from.name, "int")
}

// rebuilds returns the work of a change of type that keeps the stored values.
func (s *statement) rebuilds(c *engine.Change, reordered bool) engine.Work {
	name := c.Old.Name
	collation, _ := nameAt(c.Terms.After("COLLATE"))
	reordered = reordered || s.facts.partitioned ||
		cmp.Or(collation.Name, "default") != cmp.Or(s.facts.columns[c.Name].collation, "default")
	mentions := func(text string) bool { return text == name || s.Lex(text).Names(name) }
	isExpression := func(text string) bool { return !s.hasColumn(text) }
	for _, index := range s.Table.Indexes {
		special := index.Where != "" || slices.ContainsFunc(index.Columns, isExpression)
		keyed := slices.ContainsFunc(index.Columns, mentions)
		if keyed && reordered || special && (keyed || mentions(index.Where)) {
			return engine.WorkScan
		}
	}
	for _, check := range s.Table.Checks {
		if mentions(check.Expression) && !s.facts.pending(check.Name) {
			return engine.WorkScan
		}
	}
	return engine.WorkNone
}
