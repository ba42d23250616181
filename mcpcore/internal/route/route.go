// Package route follows a write to every table that it may change: through foreign keys, triggers, rules, routines,
// views, inheritance and partitions. It runs nothing, and reads the catalog only of the tables that it comes to.
//
// It errs on the wide side: a trigger counts whatever its condition, and so does each branch of its code.
package route

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Map is all that one write may do.
type Map struct {
	// Steps has one entry for each way to a table, nearer ones first. A table may be in several.
	Steps []*Step
	// Gaps are the places where the write may do more than Steps shows.
	Gaps []Gap
	// Commits are the links into code that commits the transaction of the write.
	Commits []Link
}

// An Event is what happens to rows, spelt as in [engine.Trigger.Events].
type Event string

// The events.
const (
	Insert   Event = "INSERT"
	Update   Event = "UPDATE"
	Delete   Event = "DELETE"
	Truncate Event = "TRUNCATE"
)

// A Change is an event on some columns.
type Change struct {
	Event Event
	// Columns are those that an update may give new values, or nil for any. In a [Step] they include
	// the columns that are computed from those, and those that a trigger sets beforehand.
	Columns []string
	// Only leaves out the tables that inherit from the table.
	Only bool
	// Cascade makes a truncation go on to the tables that refer to the table.
	Cascade bool
}

// Sets reports whether the change may give an existing row a new value in one of the columns.
func (c Change) Sets(columns ...string) bool {
	if c.Event != Update {
		return false
	}
	return c.Columns == nil || slices.ContainsFunc(columns, func(name string) bool { return includes(c.Columns, name) })
}

// Disturbs reports whether the change may take away values that the key refers to.
func (c Change) Disturbs(key engine.ForeignKey) bool {
	return c.Event == Delete || c.Event == Truncate || c.Sets(key.ToColumns...)
}

// A Step is one change to one table, with the way by which the write comes to it.
type Step struct {
	// Name is the table's name in the catalog or, if Table is nil, as it is written.
	Name engine.Name
	// Table is nil if the catalog does not show it.
	Table *Table
	Change
	Link
	// Triggers and Rules are those of the table that the change fires.
	Triggers, Rules []engine.Trigger
	// Repeats says that an earlier step makes the same change to the table, and agrees on [Step.InCode].
	// What follows from both leads from that one.
	Repeats bool
}

// Diverted reports whether a trigger or a rule runs in place of the change.
func (s *Step) Diverted() bool {
	instead := func(t engine.Trigger) bool { return t.Timing == "INSTEAD OF" }
	return slices.ContainsFunc(s.Triggers, instead) || slices.ContainsFunc(s.Rules, instead)
}

// Named reports whether the step changes the rows that the statement names: those of its own target,
// or of a table that holds them for the target.
func (s *Step) Named() bool {
	for s.Kind == ByView || s.Kind == ByInheritance || s.Kind == ByPartition {
		s = s.From
	}
	return s.Kind == Direct
}

// InCode reports whether the way to the step leads through a trigger, a rule or a routine.
func (s *Step) InCode() bool {
	for ; s != nil; s = s.From {
		if s.Kind == ByTrigger || s.Kind == ByRule || s.Kind == ByRoutine {
			return true
		}
	}
	return false
}

// A Link is what leads from one step to the next.
type Link struct {
	Kind Kind
	// From is the step before. It is nil for what the statement itself writes or calls.
	From *Step
	// By is the name of the key, trigger, rule, view or parent table, or of the routine that the statement calls.
	By string
	// Key and Action are set with [ByKey]. Action is as in [engine.ForeignKey.OnDelete].
	Key    *engine.ForeignKey
	Action string
	// Routine, unless zero, is the routine that holds the write, at whatever depth of calls.
	Routine engine.Name
}

// A Kind is a sort of [Link].
type Kind uint8

// The sorts of link.
const (
	Direct        Kind = iota // the statement names the table
	ByKey                     // the action of a foreign key, or a truncation that cascades
	ByTrigger                 // the code of a trigger, or a routine that it calls
	ByRule                    // the same for a rule
	ByRoutine                 // a routine that the statement or a column's default calls
	ByView                    // the table is one that a view selects from
	ByInheritance             // the table inherits from another, or is merged into it
	ByPartition               // the table is a partition
)

// A Gap is code that could not be followed, with the link that leads into it.
type Gap struct {
	Cause Cause
	Link
}

// A Cause is the reason for a [Gap].
type Cause uint8

// The reasons for a gap.
const (
	Unreadable Cause = iota + 1 // the account may not see the code, or it is in another language
	Dynamic                     // the code builds SQL as it runs, or changes the schema
	Unknown                     // the parser does not know its syntax
	TooFar                      // there are more steps, tables or routines than a walk takes
)

func includes(names []string, name string) bool {
	return slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}
