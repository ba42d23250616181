package foretell

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func (s *statement) alter(ctx context.Context) {
	actions := slices.DeleteFunc(slices.Clone(s.Changes), func(c *engine.Change) bool { return c.Inline })
	switch {
	case len(actions) > 1 || s.Terms.Has("IF EXISTS", "IF NOT EXISTS"):
		s.fail("ALTER TABLE takes one action, and no IF EXISTS.")
		return
	case len(actions) == 0:
		return
	}
	c := actions[0]
	if s.Table.Kind == engine.View || s.Table.Kind == engine.VirtualTable && c.Kind != engine.ChangeRenameTable {
		s.fail("A %s cannot be altered.", s.Table.Kind)
	}
	switch {
	case c.Kind == engine.ChangeAddColumn:
		s.addColumn(ctx, c)
	case c.Kind == engine.ChangeDropColumn:
		s.dropColumn(ctx, c)
		s.checkViews()
	case c.Kind == engine.ChangeRenameColumn, c.Kind == engine.ChangeRenameTable:
		if !s.legacy {
			c.Views = nil // They follow the new name.
			s.checkViews()
		}
	case s.altersConstraints(ctx) && (c.Kind == engine.ChangeNotNull || c.Kind == engine.ChangeAdd && c.Check != nil):
		s.Work = engine.WorkScan
	case s.altersConstraints(ctx) && (c.Terms.Has("DROP NOT NULL") || c.Kind == engine.ChangeDrop && c.Check != nil):
	case s.altersConstraints(ctx) && c.Kind == engine.ChangeDrop:
		c.Missing = false
		s.Doubts = append(s.Doubts, "Only a check or a NOT NULL of that name can be dropped, and no check has it.")
	default:
		s.fail("SQLite cannot make this change. Make a new table, copy the rows, drop the old one and rename the new.")
	}
}

func (s *statement) altersConstraints(ctx context.Context) bool {
	return s.value(ctx, "SELECT sqlite_version()") >= "3.53"
}

// checkViews notes a view that has lost its table, since SQLite reads the whole schema again.
func (s *statement) checkViews() {
	for table, views := range s.orphaned {
		for _, view := range views {
			if !s.Gone(view.Name) {
				s.fail("The view %s uses %s, which is gone by then. Drop the view first, and make it again.",
					view.Name, table)
			}
		}
	}
}

func (s *statement) addColumn(ctx context.Context, c *engine.Change) {
	column := c.New
	needsNoRows := func(problem string) {
		s.Misfits = append(s.Misfits, engine.Misfit{Where: "1 = 1", Problem: "The table has rows, so " + problem + "."})
	}
	value := slices.DeleteFunc(s.Lex(c.Value), func(term string) bool { return strings.Trim(term, "()+-") == "" })
	constant := len(value) == 1 && !strings.HasPrefix(value[0], "CURRENT_") && !s.Lex(c.Value).Has("( )") ||
		value.Begins("CAST") && len(value) == 4
	switch {
	case c.Terms.Has("PRIMARY KEY", "UNIQUE"):
		s.fail("A column that is added cannot be UNIQUE or the primary key. Add a unique index afterwards.")
	case column.Extra == "generated stored":
		needsNoRows("a STORED column cannot be added")
	case column.Expression != "":
	case !constant:
		needsNoRows("the default of a new column must be a constant")
	case c.Terms.Has("REFERENCES") && s.checksKeys && !value.Begins("NULL"):
		needsNoRows("a new column with a foreign key must have NULL for its default")
	}
	for _, inline := range s.Changes {
		if inline.Key != nil {
			inline.Unchecked, inline.Missing = true, false
		}
	}
	strict := s.value(ctx, "SELECT strict FROM pragma_table_list WHERE name = ?", s.Stored.Name) == "1"
	if strict && !slices.Contains([]string{"INT", "INTEGER", "REAL", "TEXT", "BLOB", "ANY"},
		strings.ToUpper(column.Type)) {
		s.fail("A STRICT table has no type %s.", column.Type)
	}
	if strict || c.Terms.Has("CHECK") || column.Expression != "" && !column.Nullable {
		s.Work = engine.WorkScan
	}
}

func (s *statement) dropColumn(ctx context.Context, c *engine.Change) {
	name := c.Old.Name
	if c.Old.Extra != "generated virtual" {
		s.Work = engine.WorkRewrite
	}
	if len(s.Table.Columns) == 1 {
		s.fail("A table must keep one column.")
	}
	for _, index := range s.Table.Indexes {
		if slices.Contains(index.Columns, name) || s.Lex(strings.Join(index.Columns, " ")+" "+index.Where).Names(name) {
			s.fail("%s is in a key or an index. Drop that first, or make the table anew.", name)
		}
	}
	for _, view := range c.Views {
		s.fail("The view %s uses %s.", view.Name, name)
	}
	c.Views = nil
	for _, column := range s.Table.Columns {
		if s.Lex(column.Expression).Names(name) {
			s.fail("The generated column %s uses %s.", column.Name, name)
		}
	}
	for _, key := range s.Keys {
		if key.To == s.Table.Name && slices.Contains(key.ToColumns, name) {
			s.Losses = append(s.Losses, "The foreign key of "+key.From.Name+" loses what it refers to.")
		}
	}
	if c.Name != "" {
		s.searchDefinitions(ctx, c.Name)
	}
}

// searchDefinitions looks for a column of today in the other parts of its table, and in triggers.
func (s *statement) searchDefinitions(ctx context.Context, column string) {
	const query = "SELECT type, name, tbl_name, sql FROM sqlite_schema WHERE type = 'trigger' OR name = ?"
	for _, row := range s.ask(ctx, query, s.Stored.Name) {
		terms := s.Lex(row[3])
		switch body := terms.After("ON"); {
		case row[0] != "trigger":
			s.searchParts(terms, column)
		case s.Gone(row[1]) || s.Gone(row[2]) || !body.Names(column):
		case strings.EqualFold(row[2], s.Stored.Name) && readsRow(body, column):
			s.fail("The trigger %s uses %s.", row[1], column)
		case len(body) > 0 && body[1:].Names(s.Stored.Name):
			s.Doubts = append(s.Doubts, "The trigger "+row[1]+" may use the column.")
		}
	}
}

func readsRow(terms engine.Terms, column string) bool {
	for rest := terms.After("NEW .", "OLD ."); len(rest) > 0; rest = rest.After("NEW .", "OLD .") {
		if rest[:1].Names(column) {
			return true
		}
	}
	return false
}

// searchParts looks through CREATE TABLE. A column's own constraints go with it, but any other part holds it back.
func (s *statement) searchParts(terms engine.Terms, column string) {
	terms, depth, start := terms.After("("), 0, 0
	for i, term := range terms {
		depth += map[string]int{"(": 1, ")": -1}[term]
		if depth > 0 || depth == 0 && term != "," {
			continue
		}
		part := terms[start:i]
		if at := slices.Index(part, "REFERENCES"); at >= 0 {
			part = part[:at]
		}
		if len(part) > 0 && !part[:1].Names(column) && !part.Has("AS (") && part.After("(").Names(column) {
			s.fail("A constraint of the table uses %s.", column)
		}
		start = i + 1
		if depth < 0 {
			return
		}
	}
}
