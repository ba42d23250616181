package impact

import (
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// DML is an INSERT, UPDATE, DELETE or MERGE that is a statement by itself.
type DML struct {
	*sqltree.Write
	// Target is the one table that it changes, or nil if it has several or they are not known.
	Target *sqltree.Table
	// Indirect says that it gets to Target through a subquery or a name from WITH.
	Indirect bool
}

func newDML(tree *sqltree.Tree, write *sqltree.Write) *DML {
	d := &DML{Write: write}
	if tables, complete := tree.Changed(write); complete && len(tables) == 1 {
		d.Target = tables[0]
		d.Indirect = !slices.Contains(tree.Targets(write), sqltree.Source(d.Target))
	}
	return d
}

// OnlyInserts reports that the statement leaves existing rows as they are.
func (d *DML) OnlyInserts() bool { return slices.Equal(d.Verbs(), []sqltree.Verb{sqltree.Insert}) }

// Deletes reports that the statement may delete rows.
func (d *DML) Deletes() bool { return slices.Contains(d.Verbs(), sqltree.Delete) }

// unfiltered gives the reason to ask about an UPDATE or a DELETE that nothing narrows.
func (d *DML) unfiltered() Reason {
	switch {
	case d.Verb != sqltree.Update && d.Verb != sqltree.Delete:
		return Reason{}
	case d.Where != nil, d.Limited, hasJoinCondition(d.Targets...), hasJoinCondition(d.From...):
		return Reason{}
	case d.Indirect && d.filtersWithin():
		return Reason{}
	case d.Unknown != nil:
		return Reason{Code: UnknownSyntax}
	case d.Verb == sqltree.Update:
		return Reason{Code: UpdatesAll}
	default:
		return Reason{Code: DeletesAll}
	}
}

func hasJoinCondition(sources ...sqltree.Source) bool {
	hasCondition := func(step *sqltree.JoinStep) bool { return step.On != nil || step.Using != nil }
	return slices.ContainsFunc(sources, func(source sqltree.Source) bool {
		join, ok := source.(*sqltree.Join)
		return ok && (hasJoinCondition(join.First) || slices.ContainsFunc(join.Steps, hasCondition))
	})
}

// filtersWithin reports whether the query that names the target takes only some of its rows.
func (d *DML) filtersWithin() bool {
	return slices.ContainsFunc(sqltree.All[*sqltree.Select](d.Write), func(s *sqltree.Select) bool {
		namesTarget := slices.Contains(sqltree.Leaves(s.From...), sqltree.Source(d.Target))
		return namesTarget && (s.Where != nil || s.Limited || hasJoinCondition(s.From...))
	})
}
