// Package foretell says of each change of the schema what SQL Server's reference states, and no more.
package foretell

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Script remembers what the core does not follow of the statements so far.
type Script struct {
	dialect *engine.Dialect
	patient bool
}

// NewScript starts a script.
func NewScript(d *engine.Dialect) *Script { return &Script{dialect: d} }

// A statement is one that is being foretold.
type statement struct {
	*Script
	*engine.DDL
	engine.Forecast
}

// Foretell judges the next statement.
func (s *Script) Foretell(ctx context.Context, ddl *engine.DDL) (engine.Forecast, error) {
	st, terms := &statement{Script: s, DDL: ddl}, ddl.Terms
	switch {
	case terms.Begins("SET LOCK_TIMEOUT"):
		s.patient = !terms.Has("-")
		return st.Forecast, nil
	case ddl.Table == nil && terms.Begins("CREATE"), ddl.Table != nil && len(ddl.Changes) == 0 &&
		terms.Begins("CREATE"):
		return st.Forecast, nil
	case len(ddl.Changes) == 0 || ddl.Table == nil:
		st.unknown()
		return st.Forecast, nil
	}
	st.Lock, st.Blocks = "Sch-M", "reads and writes"
	for _, c := range ddl.Changes {
		if err := st.change(ctx, c); err != nil {
			return st.Forecast, err
		}
	}
	if !s.patient {
		st.Patience = "SET LOCK_TIMEOUT 5000"
	}
	return st.Forecast, nil
}

func (s *statement) does(work engine.Work) { s.Work = max(s.Work, work) }

func (s *statement) unknown() {
	s.does(engine.WorkUnknown)
	s.Doubts = append(s.Doubts, "What SQL Server does for this statement is not known.")
}

func (s *statement) fail(format string, args ...any) {
	s.Failures = append(s.Failures, fmt.Sprintf(format, args...))
}

func (s *statement) change(ctx context.Context, c *engine.Change) error {
	switch c.Kind {
	case engine.ChangeAddColumn:
		return s.addColumn(ctx, c)
	case engine.ChangeDropColumn:
		s.does(engine.WorkUnknown)
		s.refuseIfUsed(c.Old, true)
	case engine.ChangeType:
		s.changeType(c)
	case engine.ChangeAdd:
		s.add(c)
	case engine.ChangeDrop:
		if c.Index != nil {
			s.does(engine.WorkUnknown) // A clustered index takes the table with it.
		}
		if c.Missing {
			c.Missing = false
			s.Doubts = append(s.Doubts, "Unless "+c.Name+" is a default, the table has no such constraint.")
		}
	case engine.ChangeDropTable, engine.ChangeEmptyTable:
		for _, key := range s.Keys {
			if key.To == s.Table.Name && key.From != key.To {
				s.fail("A foreign key of %s refers to the table.", key.From.Name)
			}
		}
	default:
		s.unknown()
	}
	return nil
}

func (s *statement) addColumn(ctx context.Context, c *engine.Change) error {
	filled := c.New.Default != nil && (!c.New.Nullable || c.Terms.Has("WITH VALUES"))
	switch {
	case s.Stored.Name == "":
	case c.Terms.Has("IDENTITY", "ROWVERSION", "TIMESTAMP", "PERSISTED"), c.Terms.Has("NEWID (", "NEWSEQUENTIALID (") &&
		filled:
		c.Value, c.Unchecked = "", true
		s.does(engine.WorkRewrite)
	case !filled && c.New.Expression == "":
		c.Value = "CAST(NULL AS " + c.New.Type + ")" // A default of a nullable column is only for new rows.
	case filled:
		// Enterprise and Azure keep a constant default in the metadata, unless the type is a large one.
		const query = "SELECT 1 WHERE CAST(SERVERPROPERTY('EngineEdition') AS int) IN (3, 5, 8)"
		rows, err := s.Ask(ctx, query)
		large := s.Lex(c.New.Type).Has("MAX", "XML", "TEXT", "NTEXT", "IMAGE", "HIERARCHYID", "GEOMETRY", "GEOGRAPHY")
		if large {
			s.does(engine.WorkRewrite)
		} else if len(rows) == 0 {
			s.does(engine.WorkUnknown)
		}
		c.Unchecked = true
		return err
	}
	return nil
}

// refuseIfUsed notes the keys, indexes and constraints that keep a column as it is.
func (s *statement) refuseIfUsed(column *engine.Column, dropped bool) {
	for _, index := range s.Table.Indexes {
		uses := slices.Contains(index.Columns, column.Name) || s.Lex(index.Options+" "+index.Where).Names(column.Name)
		if uses && !s.Gone(index.Name) {
			s.fail("The index %s uses %s.", index.Name, column.Name)
		}
	}
	for _, check := range s.Table.Checks {
		if s.Lex(check.Expression).Names(column.Name) && !s.Gone(check.Name) {
			s.fail("The check %s uses %s.", check.Name, column.Name)
		}
	}
	for _, key := range s.Keys {
		if key.From == s.Table.Name && slices.Contains(key.FromColumns, column.Name) ||
			key.To == s.Table.Name && slices.Contains(key.ToColumns, column.Name) {
			s.fail("The foreign key %s uses %s.", key.Name, column.Name)
		}
	}
	for _, other := range s.Table.Columns {
		if s.Lex(other.Expression).Names(column.Name) {
			s.fail("The computed column %s uses %s.", other.Name, column.Name)
		}
	}
	if column.Default != nil && dropped {
		s.Doubts = append(s.Doubts, "It fails unless the default of "+column.Name+" has been dropped.")
	}
}

func (s *statement) changeType(c *engine.Change) {
	from, to := s.Lex(c.Old.Type), s.Lex(c.New.Type)
	if len(from) == 0 || len(to) == 0 {
		s.unknown()
		return
	}
	oldSize, _ := strconv.Atoi(from.After("(").Value())
	size, _ := strconv.Atoi(to.After("(").Value())
	grows := from[0] == to[0] && strings.Contains(to[0], "VAR") && oldSize > 0 && size >= oldSize
	if (grows || slices.Equal(from, to)) && !c.Terms.Has("COLLATE") {
		if c.Old.Nullable && !c.New.Nullable {
			s.does(engine.WorkUnknown)
			s.Doubts = append(s.Doubts, "It fails if an index or statistics depend on "+c.Old.Name+".")
		}
		return
	}
	s.does(engine.WorkUnknown)
	s.refuseIfUsed(c.Old, false)
	s.Doubts = append(s.Doubts, "It fails if a default, statistics or a schema-bound view depend on "+c.Old.Name+".")
	column := s.dialect.Quote(c.Old.Name)
	where := column + " IS NOT NULL AND TRY_CAST(" + column + " AS " + c.New.Type + ") IS NULL"
	if size > 0 && strings.HasSuffix(to[0], "CHAR") {
		where = fmt.Sprintf("LEN(%s) > %d", column, size)
	}
	problem := "Some values of " + c.Old.Name + " do not fit " + c.New.Type + "."
	s.Misfits = append(s.Misfits, engine.Misfit{Where: where, Problem: problem})
}

func (s *statement) add(c *engine.Change) {
	c.Compared = "" // A unique key takes one NULL.
	c.Unchecked = c.Unchecked || c.Index == nil && s.Terms.Has("WITH NOCHECK")
	switch {
	case s.Terms.Begins("CREATE TABLE"), c.Unchecked:
	case c.Index == nil:
		s.does(engine.WorkScan)
	case c.Terms.Has("CLUSTERED"):
		s.does(engine.WorkRewrite)
	case c.Index.Primary && !c.Terms.Has("NONCLUSTERED"):
		s.does(engine.WorkUnknown) // It is clustered unless another index is.
	default:
		s.does(engine.WorkScan)
		if s.Terms.Begins("CREATE") {
			s.Lock, s.Blocks = "S", "writes"
		}
	}
	switch {
	case c.Index != nil && s.Terms.Has("ONLINE = ON"):
		s.Lock, s.Blocks = "IS", ""
		s.Doubts = append(s.Doubts, "Only some editions build an index online.")
	case c.Index != nil && s.Terms.Begins("CREATE") && !s.Terms.Has("WITH", "TABLE") && !s.Terms.After("ON").Has("ON"):
		s.Safer = "-- This needs Enterprise edition or Azure SQL.\n" + s.SQL + " WITH (ONLINE = ON);"
	}
}
