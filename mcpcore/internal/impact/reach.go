package impact

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// described is a table with the keys that refer to it. The table is nil if there is none to see.
type described struct {
	*engine.Table
	incoming []engine.ForeignKey
}

// describe finds the table that a name in SQL means, looking first in the schema of the code that holds the name.
func (a *Assessor) describe(ctx context.Context, name engine.Name, near string) (_ described, err error) {
	if a.listed == nil {
		if a.listed, err = a.Catalog.Names(ctx); err != nil {
			return described{}, err
		}
		a.tables = map[engine.Name]described{}
	}
	if name.Schema == "" && near != "" {
		if found, err := a.describe(ctx, engine.Name{Schema: near, Name: name.Name}, ""); err != nil || found.Table != nil {
			return found, err
		}
	}
	if found, ok := a.tables[name]; ok {
		return found, nil
	}
	table, snapshot, err := a.inspect(ctx, name)
	if failure, ok := errors.AsType[*engine.Error](err); ok && (failure.Code == engine.CodeNotFound || failure.Code == engine.CodeInvalidArgument) {
		err = nil // the statement will say so itself, or an earlier step makes the table
	}
	var found described
	if table != nil {
		found = described{table, snapshot.KeysTo(table.Name)}
	}
	a.tables[name] = found
	return found, err
}

func (a *Assessor) inspect(ctx context.Context, name engine.Name) (*engine.Table, *catalog.Snapshot, error) {
	listed, ok := a.listed.Find(name)
	if !ok {
		return a.Catalog.Describe(ctx, name.Schema, name.Name)
	}
	snapshot, err := a.Catalog.Inspect(ctx, engine.Scope{Schema: listed.Schema, Table: listed.Name})
	if err != nil {
		return nil, nil, err
	}
	return snapshot.Table(listed), snapshot, nil
}

// A walk follows one statement through views, foreign keys and triggers.
type walk struct {
	*Assessor
	impact *Impact
	seen   map[visit]bool
}

type visit struct {
	table engine.Name
	event string
}

// An origin is what leads to a table. It is zero for the statement's own targets.
type origin struct {
	by, schema string
}

// A change is an event on a table. Columns are those that an update sets, or nil for any.
type change struct {
	event   string
	columns []string
}

func (w *walk) statement(ctx context.Context, d *DML, from origin) error {
	var columns []string
	for _, assignment := range d.Assignments {
		columns = append(columns, assignment.Column)
	}
	for _, name := range d.targets {
		table, err := w.describe(ctx, name, from.schema)
		if err != nil {
			return err
		}
		if d == w.impact.DML && len(d.targets) == 1 {
			w.impact.Table = table.Table
		}
		for _, event := range d.events {
			if err := w.table(ctx, table, change{event, columns}, from.by); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) follow(ctx context.Context, name engine.Name, c change, from origin) error {
	table, err := w.describe(ctx, name, from.schema)
	if err != nil {
		return err
	}
	return w.table(ctx, table, c, from.by)
}

func (w *walk) table(ctx context.Context, table described, c change, by string) error {
	im := w.impact
	if table.Table == nil {
		return nil
	}
	name := w.listed.Short(table.Name).String()
	if reach := (Reach{name, by}); by != "" && !slices.Contains(im.Reaches, reach) {
		im.Reaches = append(im.Reaches, reach)
	}
	if w.seen[visit{table.Name, c.event}] {
		return nil
	}
	if w.seen == nil {
		w.seen = map[visit]bool{}
	}
	w.seen[visit{table.Name, c.event}] = true
	switch {
	case table.Kind == engine.ForeignTable:
		im.Irrevocable = cmp.Or(im.Irrevocable, "changes "+name+", whose rows are kept outside this database")
	case table.NoRollback:
		im.Irrevocable = cmp.Or(im.Irrevocable, "changes "+name+", which is not transactional")
	}
	if err := w.cascades(ctx, table, c); err != nil {
		return err
	}
	diverted, err := w.triggers(ctx, table, c)
	if diverted && by == "" {
		im.Uncounted, im.Overwrites = cmp.Or(im.Uncounted, "is carried out by a trigger on "+name+", whose rows are not counted"), true
	}
	if err != nil || diverted || table.Kind != engine.View {
		return err
	}
	return w.view(ctx, table, change{event: c.event})
}

func (w *walk) cascades(ctx context.Context, table described, c change) error {
	for _, key := range table.incoming {
		action, next := key.OnDelete, change{onUpdate, key.FromColumns}
		touched := func(column string) bool { return c.columns == nil || containsFold(c.columns, column) }
		switch {
		case c.event == onUpdate && slices.ContainsFunc(key.ToColumns, touched):
			action = key.OnUpdate
		case c.event != onDelete:
			continue
		case action == "CASCADE":
			next = change{event: onDelete}
		}
		if action == "" {
			continue
		}
		if err := w.follow(ctx, key.From, next, origin{by: "ON " + c.event + " " + action}); err != nil {
			return err
		}
	}
	return nil
}

// triggers follows the triggers that a change fires, and reports whether one of them runs in its place.
func (w *walk) triggers(ctx context.Context, table described, c change) (diverted bool, err error) {
	for _, trigger := range table.Triggers {
		if !slices.Contains(trigger.Events, c.event) {
			continue
		}
		if !slices.Contains(w.impact.Triggers, trigger.Name) {
			w.impact.Triggers = append(w.impact.Triggers, trigger.Name)
		}
		diverted = diverted || trigger.Timing == "INSTEAD OF"
		body, readable := w.read(trigger.Body)
		for _, d := range body.statements() {
			if err := w.statement(ctx, d, origin{"trigger " + trigger.Name, table.Name.Schema}); err != nil {
				return false, err
			}
		}
		if !readable || body.callsRoutine() {
			if err := w.unseenCode(ctx, "fires the trigger "+trigger.Name); err != nil {
				return false, err
			}
		}
	}
	return diverted, nil
}

func (w *walk) view(ctx context.Context, view described, c change) error {
	query, readable := w.read(view.Definition)
	if !readable {
		return w.unseenCode(ctx, "goes through the view "+view.Name.Name)
	}
	from := Span{query.find(query.all(), "FROM") + 1, len(query.tokens)}
	from.End = query.find(from, "WHERE", "GROUP", "ORDER")
	for _, name := range tablesOf(query.sources(from)) {
		if err := w.follow(ctx, name, c, origin{"view " + view.Name.Name, view.Name.Schema}); err != nil {
			return err
		}
	}
	return nil
}

// unseenCode supposes the worst of code that cannot be followed: that it changes any table.
func (w *walk) unseenCode(ctx context.Context, route string) error {
	if !w.Dialect.MixedStorage || w.impact.Irrevocable != "" {
		return nil
	}
	all, err := w.Catalog.Full(ctx)
	if err == nil && slices.ContainsFunc(all.Tables, func(t engine.Table) bool { return t.NoRollback }) {
		w.impact.Irrevocable = route + ", which may reach a table that is not transactional"
	}
	return err
}

func (w *walk) read(code string) (_ text, readable bool) {
	tokens, err := sqlscan.Tokenize(code, w.Dialect)
	return text{tokens, w.Dialect}, err == nil && len(tokens) > 0
}

func (t text) callsRoutine() bool {
	return slices.ContainsFunc(t.tokens, func(token sqlscan.Token) bool { return token.Is("CALL") })
}
