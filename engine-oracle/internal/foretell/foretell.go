// Package foretell says of each change of the schema what Oracle's reference states, and no more.
package foretell

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Script needs nothing of the statements so far that the core does not follow.
type Script struct{ dialect *engine.Dialect }

// NewScript starts a script.
func NewScript(d *engine.Dialect) *Script { return &Script{dialect: d} }

// A statement is one that is being foretold.
type statement struct {
	*Script
	*engine.DDL
	engine.Forecast
}

// Foretell judges the next statement. No lock of Oracle's keeps readers out.
func (s *Script) Foretell(_ context.Context, ddl *engine.DDL) (engine.Forecast, error) {
	st := &statement{Script: s, DDL: ddl}
	switch {
	case len(ddl.Changes) == 0 && ddl.Terms.Begins("CREATE", "COMMENT", "GRANT", "REVOKE"):
		return st.Forecast, nil
	case len(ddl.Changes) == 0 || ddl.Table == nil:
		st.unknown()
		return st.Forecast, nil
	}
	st.Lock, st.Blocks = "EXCLUSIVE", "writes"
	for _, c := range ddl.Changes {
		st.change(c)
	}
	if ddl.Terms.Has("ONLINE") {
		st.Lock, st.Blocks, st.Safer = "ROW SHARE", "", ""
	}
	return st.Forecast, nil
}

func (s *statement) does(work engine.Work) { s.Work = max(s.Work, work) }

func (s *statement) unknown() {
	s.does(engine.WorkUnknown)
	s.Lock = ""
	s.Doubts = append(s.Doubts, "What Oracle does for this statement is not known.")
}

func (s *statement) misfit(where, format string, args ...any) {
	s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: fmt.Sprintf(format, args...)})
}

func (s *statement) change(c *engine.Change) {
	switch c.Kind {
	case engine.ChangeAddColumn:
		s.addColumn(c)
	case engine.ChangeDropColumn:
		if !s.Terms.Has("SET UNUSED") {
			s.does(engine.WorkRewrite)
		}
		if len(s.Changes) == 1 {
			s.Safer = "ALTER TABLE " + s.dialect.QuoteName(s.Table.Name) + " SET UNUSED (" +
				s.dialect.Quote(c.Old.Name) + ");"
		}
		s.refuseIfReferred(c.Old.Name)
	case engine.ChangeType:
		s.modify(c)
	case engine.ChangeAdd:
		s.add(c)
	case engine.ChangeDrop:
		if c.Missing {
			c.Missing = false
			s.Doubts = append(s.Doubts, "Unless it is disabled or a NOT NULL, the table has no such constraint.")
		}
	case engine.ChangeDropTable:
		s.refuseIfReferred("")
	case engine.ChangeEmptyTable:
		for _, key := range s.Keys {
			if key.To == s.Table.Name && key.From != key.To {
				s.Doubts = append(s.Doubts, "The foreign key of "+key.From.Name+" may stand in its way.")
			}
		}
	case engine.ChangeRenameColumn, engine.ChangeRenameTable:
	default:
		if c.Terms.Begins("MOVE") {
			s.does(engine.WorkRewrite)
			return
		}
		s.unknown()
	}
}

func (s *statement) addColumn(c *engine.Change) {
	c.Unchecked = c.New.Default != nil
	switch {
	case s.Stored.Name == "":
	case c.Terms.Has("AS IDENTITY", "NEXTVAL"):
		s.does(engine.WorkRewrite)
	case c.New.Default != nil && len(s.Lex(*c.New.Default)) > 1 ||
		s.Lex(c.New.Type).Has("CLOB", "BLOB", "NCLOB") && c.Unchecked:
		s.does(engine.WorkUnknown) // Only some defaults are kept in the dictionary alone.
	}
}

// refuseIfReferred notes the foreign keys to a column or, if that is empty, to the table.
func (s *statement) refuseIfReferred(column string) {
	for _, key := range s.Keys {
		switch {
		case key.To != s.Table.Name, column == "" && key.From == key.To, column != "" &&
			!slices.Contains(key.ToColumns, column):
		case s.Terms.Has("CASCADE CONSTRAINTS"):
			s.Cascades = append(s.Cascades, "the foreign key "+key.Name+" of "+key.From.Name)
		default:
			s.Failures = append(s.Failures, "A foreign key of "+key.From.Name+" refers to it.")
		}
	}
}

func (s *statement) modify(c *engine.Change) {
	name, column := c.Old.Name, s.dialect.Quote(c.Old.Name)
	switch {
	case c.New.Nullable:
	case c.Old.Nullable:
		s.does(engine.WorkScan)
	case c.Terms.Has("NOT NULL"):
		s.Doubts = append(s.Doubts, "It fails if "+name+" is NOT NULL by then, as it is today.")
	}
	from, to := s.Lex(c.Old.Type), s.Lex(c.New.Type)
	if slices.Equal(from, to) || len(from) == 0 || len(to) == 0 {
		return
	}
	oldSize, oldScale := sizeOf(from)
	size, scale := sizeOf(to)
	text := strings.Contains(from[0], "CHAR") && strings.Contains(to[0], "CHAR")
	switch {
	case text && from[0] == to[0] && size >= oldSize && strings.Contains(to[0], "VAR"):
	case text:
		s.does(engine.WorkUnknown)
		measure := "LENGTHB"
		if to[1:].Has("CHAR") || strings.HasPrefix(to[0], "N") {
			measure = "LENGTH"
		}
		s.misfit(fmt.Sprintf("%s(%s) > %d", measure, column, max(size, 1)), "Some values of %s do not fit %s.", name,
			c.New.Type)
	case from[0] == "NUMBER" && to[0] == "NUMBER" &&
		(size == 0 || oldSize > 0 && scale >= oldScale && size-scale >= oldSize-oldScale):
	case from[0] == "NUMBER" && (to[0] == "NUMBER" || strings.Contains(to[0], "CHAR")),
		strings.Contains(from[0], "CHAR") && to[0] == "NUMBER":
		s.does(engine.WorkScan)
		s.misfit(column+" IS NOT NULL", "%s has values, and must be empty to become %s.", name, c.New.Type)
	default:
		s.unknown()
	}
}

func sizeOf(terms engine.Terms) (size, scale int) {
	size, _ = strconv.Atoi(terms.After("(").Value())
	scale, _ = strconv.Atoi(terms.After(",").Value())
	return size, scale
}

func (s *statement) add(c *engine.Change) {
	if c.Index != nil {
		// Only a key that is NULL in all its parts is left out.
		c.Compared = strings.Join(c.Index.Columns, " IS NOT NULL OR ") + " IS NOT NULL"
	}
	c.Unchecked = c.Unchecked || c.Terms.Has("DISABLE") || c.Terms.Has("NOVALIDATE") && c.Index == nil
	if c.Unchecked || s.Stored.Name == "" {
		return
	}
	s.does(engine.WorkScan)
	switch {
	case s.Terms.Begins("CREATE"):
		s.Lock, s.Safer = "SHARE", "-- This needs Enterprise Edition.\n"+s.SQL+" ONLINE;"
	case c.Index == nil && c.Name != "" && len(s.Changes) == 1 && !c.Terms.Has("ENABLE", "VALIDATE") &&
		c.Terms.Begins("ADD"):
		s.Safer = s.SQL + " ENABLE NOVALIDATE;\nALTER TABLE " + s.dialect.QuoteName(s.Table.Name) +
			" MODIFY CONSTRAINT " + s.dialect.Quote(c.Name) + " VALIDATE;"
	}
}
