package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// addNotNull judges NOT NULL in the form of a constraint of the table.
func (s *statement) addNotNull(c *engine.Change) {
	column, _ := nameAt(c.Terms.After("NOT NULL"))
	if s.version < 18 {
		s.fail("NOT NULL as a constraint of the table needs PostgreSQL 18.")
	}
	if !c.Unchecked {
		problem := "Some rows have NULL in " + column.Name + "."
		s.Misfits = append(s.Misfits, engine.Misfit{Where: s.quote(column.Name) + " IS NULL", Problem: problem})
	}
}

func (s *statement) addConstraint(ctx context.Context, c *engine.Change, earlier []*engine.Change) (lock, engine.Work) {
	l, work := accessExclusive, engine.WorkScan
	if c.Name != "" && !c.Missing {
		s.facts.constraints[c.Name] = &constraint{kind: "c", pending: c.Unchecked}
	}
	switch {
	case c.Terms.Has("NOT ENFORCED") && s.version < 18:
		s.fail("NOT ENFORCED needs PostgreSQL 18.")
	case c.Key != nil:
		l = shareRowExclusive
		s.addKey(ctx, c)
		for _, column := range earlier {
			isOwn := c.Inline && column.Kind == engine.ChangeAddColumn && column.New.Name == c.Key.FromColumns[0]
			if isOwn && column.New.Default == nil && !s.slow[column] {
				work = engine.WorkNone // Every row has NULL.
			}
		}
	case c.Check != nil && c.Terms.Has("SELECT"):
		s.fail("A check cannot hold a subquery.")
	case c.Index != nil:
		s.checkIndex(ctx, c)
		if c.Name != "" {
			s.facts.constraints[c.Name].kind = "u"
		}
		if c.Terms.Has("USING INDEX") && !c.Terms.Has("(") {
			c.Index.Unique = false // The index has seen to that.
			if !c.Index.Primary || !s.mayBeNull(c.Index.Columns) {
				work, c.Unchecked = engine.WorkNone, true
			}
		}
	case c.Check == nil && c.Terms.Has("NOT NULL") && !c.Terms.Has("EXCLUDE"):
		s.addNotNull(c)
	case c.Check == nil && !c.Unchecked:
		s.doubt("Rows that would break a constraint of this sort were not looked for.")
	}
	if c.Unchecked && c.Index == nil {
		work = engine.WorkNone
	}
	return l, work
}

func (s *statement) mayBeNull(keys []string) bool {
	return slices.ContainsFunc(s.Table.Columns, func(column engine.Column) bool {
		return column.Nullable && s.Lex(strings.Join(keys, " ")).Names(column.Name)
	})
}

func (s *statement) addKey(ctx context.Context, c *engine.Change) {
	if c.Parent == nil {
		return
	}
	key := c.Key
	sorted := slices.Sorted(slices.Values(key.ToColumns))
	unique := slices.ContainsFunc(c.Parent.Indexes, func(index engine.Index) bool {
		return index.Unique && index.Where == "" && slices.Equal(sorted, slices.Sorted(slices.Values(index.Columns)))
	})
	switch {
	case !unique || len(key.FromColumns) != len(key.ToColumns):
		s.fail("%s has no unique key that matches the foreign key.", key.To.Name)
		return
	case c.Terms.Has("NOT VALID") && s.facts.partitioned && s.version < 18:
		s.fail("Before PostgreSQL 18, a foreign key of a partitioned table cannot be NOT VALID.")
	case c.Terms.Has("MATCH FULL") && len(key.FromColumns) > 1 && !c.Unchecked:
		var quoted []string
		for _, column := range key.FromColumns {
			quoted = append(quoted, s.quote(column))
		}
		row := "ROW(" + strings.Join(quoted, ", ") + ")"
		where := "NOT (" + row + " IS NULL OR " + row + " IS NOT NULL)"
		s.Misfits = append(s.Misfits,
			engine.Misfit{Where: where, Problem: "Some rows have NULL in only a part of the key."})
	}
	for i, name := range key.FromColumns {
		from, to := s.typeOfColumn(ctx, s.Table, name), s.typeOfColumn(ctx, c.Parent, key.ToColumns[i])
		if from != nil && to != nil && !refers(from, to) {
			s.fail("%s and %s.%s have types that a foreign key cannot compare.", name, key.To.Name, key.ToColumns[i])
		}
	}
}

// typeOfColumn takes the statement's own changes into account.
func (s *statement) typeOfColumn(ctx context.Context, table *engine.Table, name string) *dataType {
	for _, c := range slices.Backward(s.Changes) {
		if table.Name == s.Table.Name && c.New != nil && c.New.Name == name {
			return s.typeOf(ctx, c.New.Type)
		}
	}
	for _, column := range table.Columns {
		if column.Name == name {
			return s.typeOf(ctx, column.Type)
		}
	}
	return nil
}

func (s *statement) dropConstraint(ctx context.Context, c *engine.Change) {
	k := s.facts.constraints[c.Name]
	switch {
	case k == nil && c.Index != nil && s.Stored.Name != "" && !s.Terms.Has("IF EXISTS") &&
		!s.released["renamed "+c.Name]:
		s.fail("%s is an index, and no constraint.", c.Name)
	case k == nil:
	case k.inherited:
		s.fail("%s is inherited, so only its parent can drop it.", c.Name)
	default:
		c.Missing = false
		s.dropWith(c.Terms, c.Name, s.dependents(ctx, "pg_constraint", k.oid, "0"))
		delete(s.facts.constraints, c.Name)
	}
}

func (s *statement) validate(c *engine.Change) engine.Work {
	k := s.facts.constraints[c.Name]
	switch {
	case k == nil:
		return engine.WorkUnknown
	case c.Index != nil:
		s.fail("Only a check or a foreign key can be validated.")
	case c.Missing && k.pending:
		s.doubt("Rows that would break a constraint of this sort were not looked for.")
	}
	c.Missing, c.Unchecked, k.pending = false, !k.pending, false
	if c.Unchecked {
		return engine.WorkNone
	}
	return engine.WorkScan
}
