package foretell

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

const autoIncrement = "auto_increment"

// An edit is the changes that one statement makes to one table.
type edit struct {
	*statement
	// before is the table as the statement finds it, and keysBefore the keys of all tables.
	before, table *table
	keysBefore    []engine.ForeignKey
	changes       []*engine.Change
}

func (s *statement) edit(t *table) *edit {
	return &edit{statement: s, before: t.snapshot(), table: t, keysBefore: slices.Clone(s.keys)}
}

func (e *edit) add(kind engine.ChangeKind, node sqltree.Node) *engine.Change {
	c := e.change(kind, node)
	e.changes = append(e.changes, c)
	return c
}

func (s *statement) alter(ctx context.Context, a *sqltree.Alter) error {
	find := s.table
	switch a.Kind {
	case "TABLE", "FOREIGN TABLE", "VIEW", "MATERIALIZED VIEW":
	case "INDEX":
		if s.terms.Has("ON") {
			return s.other(ctx)
		}
		find = s.indexed
	default:
		s.extended = true
		return s.other(ctx)
	}
	t, err := find(ctx, a.Name.Object())
	if t == nil {
		s.absent(a.Name, a.Guarded)
		return err
	}
	s.concern(ctx, t)
	e := s.edit(t)
	if rest := s.terms[a.Rest.Start:]; a.Actions == nil && rest.Begins("RENAME TO") && len(rest) > 2 {
		e.renameObject(a, s.tree.Tokens[a.Rest.Start+2].Name(s.dialect))
	}
	for _, action := range a.Actions {
		if err := e.act(ctx, action); err != nil {
			return err
		}
	}
	return e.finish(ctx)
}

func (e *edit) renameObject(a *sqltree.Alter, to string) {
	if a.Kind == "INDEX" {
		e.renameConstraint(a.Name.Last(), to)
		return
	}
	e.add(engine.ChangeRenameTable, a.Rest)
	e.renameTable(e.table, engine.Name{Schema: e.table.Name.Schema, Name: to})
}

// finish has the engine judge the changes, and then tries them on the rows.
func (e *edit) finish(ctx context.Context) error {
	var views []engine.Name
	for _, c := range e.changes {
		views = append(views, c.Views...)
	}
	keysAfter := e.keys
	e.keys = slices.DeleteFunc(e.keysBefore, func(key engine.ForeignKey) bool {
		return slices.ContainsFunc(e.changes, func(c *engine.Change) bool {
			return c.Kind == engine.ChangeDrop && c.Key != nil && c.Key.From == key.From && c.Key.Name == key.Name
		})
	})
	forecast, err := e.consult(ctx, e.before, e.changes...)
	e.keys = keysAfter
	if err != nil {
		return err
	}
	e.addLayer()
	for _, c := range e.changes {
		e.judge(ctx, c)
	}
	for _, misfit := range forecast.Misfits {
		if err := e.searchMisfits(ctx, misfit); err != nil {
			return err
		}
	}
	for _, c := range append(e.changes, e.rechecks(forecast.Unenforced)...) {
		if len(e.verdict.Failures) == 0 {
			e.verify(ctx, e.table, c)
		}
	}
	if len(forecast.Cascades) > 0 {
		return e.removeViews(ctx, views)
	}
	return nil
}

func (e *edit) searchMisfits(ctx context.Context, misfit engine.Misfit) (err error) {
	p := probe{table: e.before, clauses: "WHERE " + misfit.Where, problem: misfit.Problem, altered: misfit.Altered}
	if misfit.Table.Name != "" {
		p.table, err = e.statement.table(ctx, misfit.Table)
	}
	if p.table == nil {
		e.missing(false, false, "There is no %s.", misfit.Table)
	} else if len(e.verdict.Failures) == 0 {
		e.search(ctx, p)
	}
	return err
}

func (e *edit) addLayer() {
	l := newLayer(e.before)
	for _, c := range e.changes {
		switch {
		case c.Kind == engine.ChangeDropColumn:
			l.values[c.Old.Name] = ""
		case c.New == nil:
		case c.Value != "" || c.Old == nil:
			l.values[c.New.Name] = c.Value
		case c.Old.Name != c.New.Name:
			l.values[c.New.Name] = e.dialect.Quote(c.Old.Name)
		}
	}
	if len(l.values) > 0 {
		e.table.layers = append(e.table.layers, l)
	}
}

// rechecks returns the constraints that the table has on columns which get new values.
func (e *edit) rechecks(unenforced []string) (changes []*engine.Change) {
	for _, c := range e.changes {
		if c.Old == nil || c.New == nil || c.Value == "" {
			continue
		}
		for _, index := range e.table.Indexes {
			if index.Unique && slices.Contains(index.Columns, c.New.Name) {
				index.Columns, index.Primary = e.keySQL(index.Columns), false
				changes = append(changes, &engine.Change{Kind: engine.ChangeAdd, Index: &index, Compared: allSet(index.Columns)})
			}
		}
		for _, check := range e.table.Checks {
			if slices.Contains(unenforced, check.Name) {
				check.Expression = "1 = 1 OR (" + check.Expression + ")" // It must still make sense for the new type.
			}
			if e.uses(check.Expression, c.New.Name) {
				changes = append(changes, &engine.Change{Kind: engine.ChangeAdd, Check: &check})
			}
		}
	}
	return changes
}

// keySQL turns the keys of an index in the catalog into SQL.
func (e *edit) keySQL(keys []string) []string {
	keys = slices.Clone(keys)
	for i, key := range keys {
		if e.columnAt(e.table, key) >= 0 {
			keys[i] = e.dialect.Quote(key)
		}
	}
	return keys
}

func allSet(keys []string) string {
	return "(" + strings.Join(keys, ") IS NOT NULL AND (") + ") IS NOT NULL"
}

func (e *edit) act(ctx context.Context, a *sqltree.Action) error {
	switch a.Kind {
	case sqltree.AddColumn:
		return e.addColumn(ctx, a, a.Column, a.Guarded)
	case sqltree.AddConstraint:
		return e.addConstraint(ctx, a, a.Constraint)
	case sqltree.DropConstraint, sqltree.DropIndex:
		e.dropConstraint(a, a.Name.Last(), a.Guarded, a.Kind == sqltree.DropIndex)
	case sqltree.ValidateConstraint:
		e.locate(e.add(engine.ChangeValidate, a), a.Name.Last(), false)
	case sqltree.RenameOther:
		e.locate(e.add(engine.ChangeOther, a), a.Name.Last(), false)
		e.renameConstraint(a.Name.Last(), a.NewName.Last())
	case sqltree.RenameTable:
		return e.rename(ctx, a)
	case sqltree.DropRows:
		e.add(engine.ChangeOther, a)
		e.table.vague = true
		e.find(codeDataLoss, warning, "", "It removes or replaces stored rows of %s.", e.step.Table)
	case sqltree.Setting:
		c := e.add(engine.ChangeOther, a)
		if c.Terms.Begins("SET SCHEMA") {
			c.Kind = engine.ChangeRenameTable
			e.renameTable(e.table, engine.Name{Schema: e.tree.Tokens[a.End-1].Name(e.dialect), Name: e.table.Name.Name})
		}
	case sqltree.UnknownAction:
		e.add(engine.ChangeOther, a)
	default:
		return e.alterColumn(ctx, a)
	}
	return nil
}

func (e *edit) rename(ctx context.Context, a *sqltree.Action) error {
	to := a.NewName.Object()
	to.Schema = cmp.Or(to.Schema, e.table.Name.Schema)
	other, err := e.statement.table(ctx, to)
	if err != nil {
		return err
	}
	if other != nil && other != e.table {
		e.exists(a.NewName, false)
		return nil
	}
	e.add(engine.ChangeRenameTable, a).Views, err = e.viewsOn(ctx, e.table, "")
	e.renameTable(e.table, to)
	return err
}

func (e *edit) columnOf(def *sqltree.ColumnDef) engine.Column {
	column := engine.Column{Name: def.Name.Last(), Type: e.tree.Text(def.Type), Nullable: !def.NotNull}
	if def.Default != nil {
		column.Default = new(e.text(def.Default))
	}
	switch {
	case def.Identity:
		column.Extra, column.Nullable = autoIncrement, false
	case def.Generated != nil && def.Stored:
		column.Extra, column.Expression = "generated stored", e.text(def.Generated)
	case def.Generated != nil:
		column.Extra, column.Expression = "generated virtual", e.text(def.Generated)
	}
	return column
}

func (e *edit) addColumn(ctx context.Context, node sqltree.Node, def *sqltree.ColumnDef, guarded bool) error {
	if e.columnAt(e.table, def.Name.Last()) >= 0 {
		e.exists(def.Name, guarded)
		return nil
	}
	c := e.add(engine.ChangeAddColumn, node)
	c.New = new(e.columnOf(def))
	if !def.Identity {
		c.Value = cmp.Or(e.text(def.Default), c.New.Expression, "NULL")
	}
	e.table.Columns = append(e.table.Columns, *c.New)
	return e.addInline(ctx, def)
}

func (e *edit) addInline(ctx context.Context, def *sqltree.ColumnDef) error {
	first := len(e.changes)
	for _, constraint := range def.Constraints {
		if err := e.addConstraint(ctx, constraint, constraint); err != nil {
			return err
		}
	}
	for _, c := range e.changes[first:] {
		c.Inline = true
	}
	return nil
}

func (e *edit) alterColumn(ctx context.Context, a *sqltree.Action) (err error) {
	t := e.table
	at := e.columnAt(t, a.Name.Last())
	if at < 0 {
		e.lacks(t, a.Name.Last(), a.Guarded)
		return nil
	}
	old, column := t.Columns[at], t.Columns[at]
	c := e.add(engine.ChangeColumn, a)
	c.Old, c.New, c.Name = &old, &column, t.origins[old.Name]
	switch a.Kind {
	case sqltree.DropColumn:
		c.Kind, c.New = engine.ChangeDropColumn, nil
	case sqltree.RenameColumn:
		c.Kind, column.Name = engine.ChangeRenameColumn, a.NewName.Last()
	case sqltree.SetType:
		c.Kind, column.Type, c.Value = engine.ChangeType, e.tree.Text(a.Column.Type), e.text(a.Value)
	case sqltree.RedefineColumn:
		c.Kind, column = engine.ChangeType, e.columnOf(a.Column)
		column.Type = cmp.Or(column.Type, old.Type)
		column.Nullable = column.Nullable && !slices.Contains(catalog.PrimaryKey(&t.Table), old.Name)
		if e.same(column.Name, old.Name) {
			column.Name = old.Name
		}
	case sqltree.SetNotNull:
		c.Kind, column.Nullable = engine.ChangeNotNull, false
		for _, check := range t.Checks {
			if e.forbidsNull(check.Expression, old.Name) {
				c.Check = &check
			}
		}
	case sqltree.DropNotNull:
		column.Nullable = true
	case sqltree.SetDefault:
		column.Default = new(e.text(a.Value))
	case sqltree.DropDefault:
		column.Default = nil
	case sqltree.SetExpression:
		column.Expression, c.Value = e.text(a.Value), e.text(a.Value)
	}
	if c.Kind != engine.ChangeColumn && c.Kind != engine.ChangeNotNull {
		c.Views, err = e.viewsOn(ctx, t, old.Name)
	}
	if c.New == nil {
		e.dropColumn(t, at)
		return err
	}
	if other := e.columnAt(t, column.Name); other >= 0 && other != at {
		e.fail("%s already has a column %s.", e.step.Table, column.Name)
	}
	if t.Columns[at] = column; column.Name != old.Name {
		e.renameColumn(t, old.Name, column.Name)
	}
	if err != nil || a.Kind != sqltree.RedefineColumn {
		return err
	}
	return e.addInline(ctx, a.Column)
}
