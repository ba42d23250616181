package route

import (
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// attachedCode follows the triggers and rules that a step fires, and the defaults of a new row.
func (k *walk) attachedCode(ctx context.Context, step *Step) error {
	for _, trigger := range step.Triggers {
		if err := k.stored(ctx, trigger.Body, Link{Kind: ByTrigger, From: step, By: trigger.Name}); err != nil {
			return err
		}
	}
	for _, rule := range step.Rules {
		if err := k.stored(ctx, rule.Body, Link{Kind: ByRule, From: step, By: rule.Name}); err != nil {
			return err
		}
	}
	var calls []call
	for _, column := range step.Table.Columns {
		if step.Event != Insert || column.Default == nil {
			continue
		}
		// A default that cannot be parsed is a plain text, which some catalogs give without quotes.
		if tree, err := sqltree.ParseExpr(*column.Default, k.Dialect); err == nil {
			calls = append(calls, k.callsIn(tree, Link{From: step})...)
		}
	}
	return k.follow(ctx, calls)
}

func (k *walk) stored(ctx context.Context, body string, link Link) error {
	tree := k.parse(sqltree.ParseCode, body, link)
	if tree == nil {
		return nil
	}
	return k.code(ctx, tree, link, link.From.Name.Schema)
}

// parse reads a text from the catalog. It notes a gap and returns nil if it cannot.
func (k *walk) parse(read func(string, *engine.Dialect) (*sqltree.Tree, error), text string, link Link) *sqltree.Tree {
	tree, err := read(text, k.Dialect)
	switch {
	case err != nil:
		k.gap(Unknown, link)
		return nil
	case len(tree.Tokens) == 0, len(tree.Tokens) == 1 && link.Kind != ByRule: // one word is the name of compiled code
		k.gap(Unreadable, link)
		return nil
	}
	return tree
}

// code adds the writes of a tree, and those of the routines that it calls.
func (k *walk) code(ctx context.Context, tree *sqltree.Tree, link Link, schema string) error {
	k.writes(tree, link, schema)
	return k.follow(ctx, k.callsIn(tree, link))
}

func (k *walk) writes(tree *sqltree.Tree, link Link, schema string) {
	if tree.Commits && link.Kind != Direct {
		k.Commits = append(k.Commits, link)
	}
	if tree.Dynamic {
		k.gap(Dynamic, link)
	}
	if len(tree.Unknown) > 0 {
		k.gap(Unknown, link)
	}
	sqltree.Inspect(tree.Root, func(node sqltree.Node) bool {
		switch node := node.(type) {
		case *sqltree.Write:
			k.write(tree, node, link, schema)
		case *sqltree.Truncate:
			for _, table := range node.Tables {
				change := Change{Event: Truncate, Only: table.Only, Cascade: node.Cascade}
				k.add(table.Name.Object(), schema, change, link)
			}
		}
		return true
	})
}

func (k *walk) write(tree *sqltree.Tree, write *sqltree.Write, link Link, schema string) {
	tables, complete := tree.Changed(write)
	if !complete {
		k.gap(Unknown, link)
	}
	targets := tree.Targets(write)
	for _, table := range tables {
		for _, verb := range write.Verbs() {
			change := Change{Event: Event(verb), Only: table.Only}
			// Through a subquery, the columns may have other names.
			if verb == sqltree.Update && complete && slices.Contains(targets, sqltree.Source(table)) {
				change.Columns = assignedColumns(write)
			}
			k.add(table.Name.Object(), schema, change, link)
		}
	}
}

// assignedColumns returns the columns that a write sets in rows that exist, or nil if they are not known.
func assignedColumns(write *sqltree.Write) (columns []string) {
	for _, assignment := range write.Assignments() {
		if len(assignment.Columns) == 0 {
			return nil
		}
		for _, column := range assignment.Columns {
			columns = append(columns, column.Last())
		}
	}
	return columns
}

// A call is a name that may be that of a routine, with the link to the code that holds it.
type call struct {
	name engine.Name
	// procedure says that it is surely a routine, and not a built-in function.
	procedure bool
	link      Link
}

func (k *walk) callsIn(tree *sqltree.Tree, link Link) (calls []call) {
	seen := map[call]bool{}
	add := func(name engine.Name, procedure bool) {
		c := call{name, procedure, link}
		if name.Name != "" && !seen[c] {
			seen[c] = true
			calls = append(calls, c)
		}
	}
	bare := k.Dialect.Grammar.BareCalls
	addName := func(name sqltree.Name, procedure bool) {
		add(name.Object(), procedure)
		if bare {
			add(engine.Name{Name: name.Qualifier()}, false) // it may be a package
		}
	}
	sqltree.Inspect(tree.Root, func(node sqltree.Node) bool {
		switch node := node.(type) {
		case *sqltree.Call:
			addName(node.Name, node.Procedure)
		case *sqltree.Column:
			if bare {
				addName(node.Name, false)
			}
		}
		return true
	})
	return calls
}

// follow goes through the routines that are called, with one round trip for each depth of calls.
func (k *walk) follow(ctx context.Context, calls []call) error {
	entered := map[engine.Routine]bool{}
	for len(calls) > 0 {
		if err := k.readRoutines(ctx, calls); err != nil {
			return err
		}
		var deeper []call
		for _, c := range calls {
			routines := k.meantBy(c.name)
			if len(routines) == 0 {
				if err := k.unlisted(ctx, c); err != nil {
					return err
				}
			}
			for _, routine := range routines {
				if len(entered) >= maxRoutines {
					k.gap(TooFar, c.link)
					return nil
				}
				if !entered[routine] {
					entered[routine] = true
					deeper = append(deeper, k.enter(routine, c.link.into(routine.Name))...)
				}
			}
		}
		calls = deeper
	}
	return nil
}

// unlisted notes a gap for a call that the catalog does not explain, unless it is of a built-in function.
func (k *walk) unlisted(ctx context.Context, c call) (err error) {
	withheld := c.procedure
	withholder, ok := k.Routines.(engine.RoutineWithholder)
	// The statement itself can call only what the account has a right to.
	if ok && !withheld && c.link.Kind != Direct {
		withheld, err = withholder.Withholds(ctx, c.name)
	}
	if withheld {
		k.gap(Unreadable, c.link.into(c.name))
	}
	return err
}

// enter adds the writes of a routine, and returns its calls.
func (k *walk) enter(routine engine.Routine, link Link) []call {
	tree := k.parse(sqltree.ParseCode, routine.Body, link)
	if tree == nil {
		return nil
	}
	k.writes(tree, link, routine.Name.Schema)
	return k.callsIn(tree, link)
}

// into returns the link that goes on into a routine.
func (l Link) into(routine engine.Name) Link {
	if l.Kind == Direct {
		l.Kind, l.By = ByRoutine, routine.Name
	}
	l.Routine = routine
	return l
}

func (k *walk) readRoutines(ctx context.Context, calls []call) error {
	var names []string
	for _, c := range calls {
		name := strings.ToLower(c.name.Name)
		if _, asked := k.known[name]; !asked {
			k.known[name] = nil
			names = append(names, c.name.Name)
		}
	}
	if len(names) == 0 || k.Routines == nil {
		return nil
	}
	routines, err := k.Routines.Routines(ctx, names)
	if err != nil {
		clear(k.known)
		return err
	}
	for _, routine := range routines {
		name := strings.ToLower(routine.Name.Name)
		k.known[name] = append(k.known[name], routine)
	}
	return nil
}

// meantBy returns every routine that a name may mean, since the choice depends on types and on the search path.
func (k *walk) meantBy(name engine.Name) (routines []engine.Routine) {
	for _, routine := range k.known[strings.ToLower(name.Name)] {
		if name.Schema == "" || routine.Name.Schema == "" || strings.EqualFold(name.Schema, routine.Name.Schema) {
			routines = append(routines, routine)
		}
	}
	return routines
}
