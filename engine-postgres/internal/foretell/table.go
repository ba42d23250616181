package foretell

import (
	"context"
	"slices"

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
			c.Unchecked = proven || !c.Old.Nullable
			if !c.Unchecked {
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
		case engine.ChangeRenameTable:
			if schema, _ := nameAt(c.Terms.After("SET SCHEMA")); schema.Name != "" {
				s.require(ctx, schema.Name, "pg_namespace WHERE nspname")
			}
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
	case c.Old != nil && (reshapes || c.Terms.Has("DROP DEFAULT", "DROP NOT NULL")) && s.Stored.Name != "" &&
		!s.hasColumn(c.Old.Name):
		s.fail("%s is added only after this action has been tried. Use two statements.", c.Old.Name)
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

func (s *statement) hasColumn(name string) bool {
	return slices.ContainsFunc(s.Table.Columns, func(column engine.Column) bool { return column.Name == name })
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
	case !terms.Begins("SET", "RESET", "ENABLE", "DISABLE", "FORCE", "NO", "NOT OF", "OWNER", "REPLICA", "OPTIONS",
		"ALTER"):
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
	s.require(ctx, name.Name, lookup)
	return s.move(current, name.Name)
}

// require notes a name that neither the script has made nor a catalog has.
func (s *statement) require(ctx context.Context, name, lookup string) {
	if s.value(ctx, "SELECT 1 FROM pg_catalog."+lookup+" = $1", name) == "" && !s.released["made "+name] {
		s.fail("There is no %s.", name)
	}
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
