package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (s *statement) alterTable(ctx context.Context) {
	for i, c := range s.Changes {
		s.refuseInFamily(c)
		l, work := accessExclusive, engine.WorkNone
		switch c.Kind {
		case engine.ChangeAddColumn:
			work = s.addColumn(ctx, c)
		case engine.ChangeDropColumn:
			s.dropWith(c.Terms, c.Old.Name, s.withKeys(s.columnDependents(ctx, c), c.Old.Name))
			s.release(c, "pg_class", "pg_attrdef")
			s.renamedIndexes = true
		case engine.ChangeType:
			work = s.changeType(ctx, c)
		case engine.ChangeNotNull:
			proven := c.Check != nil && !s.facts.pending(c.Check.Name) && s.version >= 12
			if c.Unchecked = proven || !c.Old.Nullable; !c.Unchecked {
				work = engine.WorkScan
			}
		case engine.ChangeColumn:
			l, work = s.alterColumn(ctx, c)
		case engine.ChangeAdd:
			l, work = s.addConstraint(ctx, c, s.Changes[:i])
		case engine.ChangeDrop:
			s.dropConstraint(ctx, c)
		case engine.ChangeValidate:
			l, work = shareUpdateExclusive, s.validate(c)
		case engine.ChangeOther:
			l, work = s.setting(ctx, c)
		}
		if s.Table.Kind == engine.ForeignTable {
			work, c.Unchecked = engine.WorkNone, true
		}
		s.take(l, work)
		s.slow[c], c.Views = work != engine.WorkNone, nil // A view follows a new name.
	}
	for name, k := range s.facts.constraints {
		if k.pending {
			s.Unenforced = append(s.Unenforced, name)
		}
	}
	s.Safer = s.saferAlter()
}

// refuseInFamily notes what partitioning and inheritance rule out.
func (s *statement) refuseInFamily(c *engine.Change) {
	column := s.facts.columns[c.Name]
	reshapes := c.Kind == engine.ChangeDropColumn || c.Kind == engine.ChangeType
	only := s.Terms.Begins("ALTER TABLE ONLY", "ALTER TABLE IF EXISTS ONLY") && s.facts.parent
	spreads := c.Kind == engine.ChangeAddColumn || c.Kind == engine.ChangeType || c.Kind == engine.ChangeRenameColumn ||
		c.Kind == engine.ChangeAdd && c.Check != nil && !c.Terms.Has("NO INHERIT")
	switch {
	case s.Table.Kind == engine.View && (reshapes || c.Kind == engine.ChangeAddColumn || c.Kind == engine.ChangeAdd):
		s.fail("%s is a view.", s.Table.Name.Name)
	case c.Kind == engine.ChangeAddColumn && s.facts.partition:
		s.fail("A column cannot be added to a partition.")
	case column.inherited && (reshapes || c.Kind == engine.ChangeRenameColumn):
		s.fail("%s is inherited, so only its parent can change it.", c.Old.Name)
	case column.partitionKey && reshapes:
		s.fail("%s is part of the partition key.", c.Old.Name)
	case only && (spreads || s.facts.partitioned && c.Kind == engine.ChangeDropColumn):
		s.fail("The change must reach the table's children too, which ONLY forbids.")
	}
}

func (s *statement) addConstraint(ctx context.Context, c *engine.Change, earlier []*engine.Change) (lock, engine.Work) {
	l, work := accessExclusive, engine.WorkScan
	if c.Name != "" && !c.Missing {
		s.facts.constraints[c.Name] = &constraint{kind: "c", pending: c.Unchecked}
	}
	switch {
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
		s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: "Some rows have NULL in only a part of the key."})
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
	case k == nil && c.Index != nil && s.Stored.Name != "" && !s.Terms.Has("IF EXISTS") && !s.released["renamed "+c.Name]:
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
	if c.Missing, c.Unchecked, k.pending = false, !k.pending, false; c.Unchecked {
		return engine.WorkNone
	}
	return engine.WorkScan
}

func (s *statement) setting(ctx context.Context, c *engine.Change) (lock, engine.Work) {
	terms, f := c.Terms, s.facts
	switch {
	case terms.Begins("RENAME CONSTRAINT"):
		to, _ := nameAt(terms.After("TO"))
		if k := f.constraints[c.Name]; k != nil {
			c.Missing, f.constraints[to.Name] = false, k
			delete(f.constraints, c.Name)
		}
		s.released["renamed "+to.Name], s.renamedIndexes = true, true
	case terms.Begins("SET LOGGED"):
		return accessExclusive, s.move(&f.persistence, "p")
	case terms.Begins("SET UNLOGGED"):
		if found := s.withKeys(nil, ""); len(found) > 0 {
			s.refuse("The table cannot be unlogged while %s refers to it.", found)
		}
		s.Losses = append(s.Losses, "An unlogged table is emptied after a crash, and is not copied to standbys.")
		return accessExclusive, s.move(&f.persistence, "u")
	case terms.Begins("SET TABLESPACE"):
		return accessExclusive, s.moveTo(ctx, &f.tablespace, terms, "pg_tablespace WHERE spcname")
	case terms.Begins("SET ACCESS METHOD"):
		return accessExclusive, s.moveTo(ctx, &f.method, terms, "pg_am WHERE amname")
	case terms.Begins("SET (", "RESET (") && !terms.Has("USER_CATALOG_TABLE") && s.Table.Kind != engine.View:
		return shareUpdateExclusive, engine.WorkNone
	case terms.Begins("CLUSTER ON", "SET WITHOUT CLUSTER"):
		f.clustered = terms.Begins("CLUSTER")
		return shareUpdateExclusive, engine.WorkNone
	case terms.Begins("ENABLE", "DISABLE") && terms.Has("TRIGGER"):
		return shareRowExclusive, engine.WorkNone
	case terms.Begins("ATTACH PARTITION"):
		return s.attach(ctx, terms)
	case terms.Begins("DETACH PARTITION"):
		return s.detach(terms), engine.WorkNone
	case terms.Begins("ALTER CONSTRAINT") && terms.Has("ENFORCED") && !terms.Has("NOT ENFORCED"):
		s.doubt("The rows that the constraint would then check were not tried.")
		return accessExclusive, engine.WorkUnknown
	case terms.Begins("INHERIT", "OF"):
		s.doubt("It fails unless the columns match, which was not checked.")
	case !terms.Begins("SET", "RESET", "ENABLE", "DISABLE", "FORCE", "NO", "NOT OF", "OWNER", "REPLICA", "OPTIONS", "ALTER"):
		s.doubt("The action %s is not known.", c.SQL)
		return accessExclusive, engine.WorkUnknown
	}
	return accessExclusive, engine.WorkNone
}

// move returns the work of storing the table in another way, which is none if it is stored so already.
func (s *statement) move(current *string, wanted string) engine.Work {
	if *current == wanted || s.facts.partitioned {
		return engine.WorkNone
	}
	*current = wanted
	return engine.WorkRewrite
}

func (s *statement) moveTo(ctx context.Context, current *string, terms engine.Terms, lookup string) engine.Work {
	name, _ := nameAt(terms[len(terms)-1:])
	if name.Name == "default" {
		return engine.WorkUnknown
	}
	if s.value(ctx, "SELECT 1 FROM pg_catalog."+lookup+" = $1", name.Name) == "" && !s.released["made "+name.Name] {
		s.fail("There is no %s.", name.Name)
	}
	return s.move(current, name.Name)
}

func (s *statement) createTable(ctx context.Context) {
	s.take(accessExclusive, engine.WorkNone)
	s.facts.partitioned, s.facts.partition = s.Terms.Has("PARTITION BY"), s.Terms.Has("PARTITION OF")
	for _, c := range s.Changes {
		switch {
		case c.Kind == engine.ChangeAddColumn && s.typeOf(ctx, c.New.Type) == nil && !s.facts.partition:
			s.noType(c.New.Type)
		case c.Key != nil:
			s.addKey(ctx, c)
		}
		if c.Kind == engine.ChangeAdd && c.Name != "" {
			s.facts.constraints[c.Name] = &constraint{kind: "c"}
		}
	}
	s.Misfits = nil
	if s.facts.partition {
		parent, _ := nameAt(s.Terms.After("PARTITION OF"))
		s.admit(ctx, parent, s.Terms)
	}
}
