package foretell

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (s *statement) addColumn(ctx context.Context, c *engine.Change) (work engine.Work) {
	column, t := c.New, s.typeOf(ctx, c.New.Type)
	switch {
	case t == nil:
		s.noType(column.Type)
		c.Value, c.Unchecked = "", true
		return engine.WorkNone
	case serialBase(column.Type) != "", c.Terms.Has("AS IDENTITY"):
		c.Value, c.Unchecked = "row_number() OVER ()", true
		return engine.WorkRewrite
	case column.Extra == "generated virtual" && s.version < 18:
		s.fail("Before PostgreSQL 18, a generated column must be STORED.")
	}
	if column.Default != nil && s.readsRow(*column.Default) {
		s.fail("A default can use neither a column nor a subquery.")
	}
	if column.Default == nil && column.Expression == "" {
		c.Value = cmp.Or(t.fallback, c.Value)
	}
	valued := !strings.EqualFold(c.Value, "NULL")
	column.Nullable = column.Nullable && !t.notNull
	work = s.volatility(ctx, c.Value)
	if column.Expression != "" && work == engine.WorkRewrite {
		s.fail("The expression of a generated column must be immutable.")
	}
	if work == engine.WorkNone && column.Expression == "" && valued {
		s.tryConstant(ctx, c, t)
	}
	if work == engine.WorkNone && (column.Expression != "" || t.constrained) {
		s.fit(c.New, t, c.Value)
	}
	// A default that calls a function which changes something cannot be tried, and is taken to give a value.
	c.Unchecked = valued && column.Expression == ""
	if !t.made {
		c.Value = "CAST(" + c.Value + " AS " + column.Type + ")"
	}
	switch {
	case t.constrained, column.Extra == "generated stored", valued && s.version < 11:
		return engine.WorkRewrite
	case !column.Nullable && (!valued || column.Expression != ""):
		return max(work, engine.WorkScan)
	default:
		return work
	}
}

func (s *statement) readsRow(expression string) bool {
	terms := s.Lex(expression)
	for i := range terms {
		name, rest := nameAt(terms[i:])
		typed := i > 0 && terms[i-1:].Begins("::", "AS", "(") ||
			len(rest) > 0 && !strings.ContainsAny(rest[0][:1], "+-*/|):,")
		if terms[i] == "SELECT" || s.hasColumn(name.Name) && !typed {
			return true
		}
	}
	return false
}

// tryConstant looks for a default that is no value of the column's type.
func (s *statement) tryConstant(ctx context.Context, c *engine.Change, t *dataType) {
	terms := s.Lex(c.Value)
	quoted := len(terms) == 1 && strings.HasPrefix(terms[0], "'")
	switch {
	case t.made && t.labels != nil && quoted && !slices.Contains(t.labels, terms[0]):
		s.fail("%s is no value of %s.", terms[0], c.New.Type)
	case t.made, t.labels != nil:
	case len(terms) == 1 && !quoted && literalType(terms[0]) != "":
		if !s.convert(ctx, s.typeOf(ctx, literalType(terms[0])), t).assignable {
			s.fail("The default %s is not of type %s.", c.Value, c.New.Type)
		}
		fallthrough
	default:
		s.fit(c.New, t, c.Value)
	}
}

func literalType(term string) string {
	switch {
	case term == "TRUE", term == "FALSE":
		return "bool"
	case strings.Trim(term, "0123456789") == "":
		return "int4"
	default:
		return ""
	}
}

// fit looks for rows in which value cannot be stored in the column.
func (s *statement) fit(column *engine.Column, t *dataType, value string) {
	problem := fmt.Sprintf("Some values of %s do not fit %s.", column.Name, column.Type)
	switch {
	case t.made && t.labels != nil:
		where := "CAST(" + value + " AS text) NOT IN (" + strings.Join(t.labels, ", ") + ")"
		s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: problem})
		return
	case t.made:
		s.doubt("The values of %s were not tried, since the script makes its type.", column.Name)
		return
	case t.size != nil && (t.name == "varchar" || t.name == "bpchar"):
		s.Misfits = append(s.Misfits, engine.Misfit{Where: tooLong(value, t), Problem: problem})
		if t.domain == "" {
			return
		}
	case t.size != nil && (t.name == "_varchar" || t.name == "_bpchar"):
		where := "EXISTS (SELECT 1 FROM unnest(" + value + ") AS item WHERE " + tooLong("item", t) + ")"
		s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: problem})
	}
	// No row can match, but each value has to be converted to find that out.
	where := "CASE WHEN CAST(" + value + " AS " + column.Type + ") IS NULL THEN 1 ELSE 0 END = 2"
	s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: problem})
}

func tooLong(value string, t *dataType) string {
	return fmt.Sprintf("char_length(rtrim(CAST(%s AS text))) > %d", value, t.size[0])
}

func (s *statement) alterColumn(ctx context.Context, c *engine.Change) (lock, engine.Work) {
	terms, identity := c.Terms, s.facts.columns[c.Name].identity
	primary := slices.ContainsFunc(s.Table.Indexes, func(index engine.Index) bool {
		return index.Primary && slices.Contains(index.Columns, c.Old.Name) && !s.Gone(index.Name)
	})
	switch {
	case terms.Has("SET DEFAULT", "DROP DEFAULT"):
		s.release(c, "pg_attrdef")
		if c.Old.Expression != "" || identity {
			s.fail("%s is generated, and so has no default.", c.Old.Name)
		}
		s.tryDefault(ctx, c)
	case terms.Has("SET EXPRESSION", "DROP EXPRESSION") && c.Old.Expression == "" && !terms.Has("IF EXISTS"):
		s.fail("%s is not a generated column.", c.Old.Name)
	case terms.Has("SET EXPRESSION") && s.version < 17:
		s.fail("SET EXPRESSION needs PostgreSQL 17.")
	case terms.Has("SET EXPRESSION") && c.Old.Extra == "generated virtual":
		return accessExclusive, s.rebuilds(c, true)
	case terms.Has("SET EXPRESSION"):
		if t := s.typeOf(ctx, c.Old.Type); t != nil {
			s.fit(c.New, t, c.Value)
		}
		return accessExclusive, engine.WorkRewrite
	case terms.Has("SET STATISTICS", "SET (", "RESET ("):
		return shareUpdateExclusive, engine.WorkNone
	case terms.Has("DROP NOT NULL") && (primary || identity):
		s.fail("%s is in the primary key or an identity, and so cannot be NULL.", c.Old.Name)
	case terms.Has("ADD GENERATED"):
		if c.Old.Nullable || c.Old.Default != nil || identity {
			s.fail("%s can become an identity only if it is NOT NULL and has no default.", c.Old.Name)
		}
		s.setIdentity(c, true)
	case terms.Has("DROP IDENTITY", "SET GENERATED", "RESTART"):
		if !identity && c.Name != "" && !terms.Has("IF EXISTS") {
			s.fail("%s is not an identity column.", c.Old.Name)
		}
		s.setIdentity(c, !terms.Has("DROP IDENTITY"))
	}
	return accessExclusive, engine.WorkNone
}

func (s *statement) setIdentity(c *engine.Change, identity bool) {
	if column, ok := s.facts.columns[c.Name]; ok {
		column.identity = identity
		s.facts.columns[c.Name] = column
	}
}

// tryDefault tries a literal, which is all that the server reads when it sets a default.
func (s *statement) tryDefault(ctx context.Context, c *engine.Change) {
	if c.New.Default == nil || len(s.Lex(*c.New.Default)) != 1 {
		return
	}
	if t := s.typeOf(ctx, c.Old.Type); t != nil && t.category != "S" && t.domain == "" && t.size == nil {
		s.tryConstant(ctx, &engine.Change{New: c.New, Value: *c.New.Default}, t)
	}
}
