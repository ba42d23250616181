package impact

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

var (
	// rowless are the kinds of object that hold no rows. Any other kind is taken to.
	rowless = engine.NewWords(`INDEX VIEW TRIGGER FUNCTION PROCEDURE ROUTINE SEQUENCE SYNONYM POLICY RULE EVENT
		STATISTICS PACKAGE ROLE`)
	// containers are the kinds of object whose rows go when they are replaced.
	containers = engine.NewWords("TABLE DATABASE SCHEMA")
	// mentioners are the statements that name other statements without running them.
	mentioners = engine.NewWords("GRANT REVOKE DENY COMMENT AUDIT NOAUDIT")
)

// definition assesses an administrative statement that runs no DML and no code.
func (a *Assessor) definition(ctx context.Context, im *Impact, stmt *sqlscan.Statement, tree *sqltree.Tree) error {
	im.Destructive = erasure(stmt, tree)
	if alter, ok := tree.Root.(*sqltree.Alter); ok {
		reason, err := a.alteration(ctx, tree, alter)
		if err != nil {
			return err
		}
		im.Destructive = cmp.Or(reason, im.Destructive)
	}
	switch {
	case im.Destructive.Applies() && im.Destructive.Code != DropsObject:
		im.Uncounted, im.Overwrites = im.Destructive, true
	case copiesRows(stmt, tree):
		im.Uncounted = Reason{Code: CopiesRows}
	}
	return nil
}

// erasure says what a statement destroys, as far as that shows without the catalog.
func erasure(stmt *sqlscan.Statement, tree *sqltree.Tree) Reason {
	switch root := tree.Root.(type) {
	case *sqltree.Truncate:
		return Reason{Code: EmptiesTable}
	case *sqltree.Drop:
		if rowless[root.Kind] && !root.Cascade {
			return Reason{Code: DropsObject}
		}
		return Reason{Code: DropsData}
	case *sqltree.CreateTable:
		return replacement(root.Head)
	case *sqltree.Create:
		return replacement(root.Head)
	}
	if tree.MayErase() && !mentioners[stmt.Verb] {
		return Reason{Code: MayDropData}
	}
	return Reason{}
}

func replacement(head sqltree.Head) Reason {
	if head.OrReplace && containers[head.Kind] {
		return Reason{Code: ReplacesData}
	}
	return Reason{}
}

// copiesRows reports a statement that makes a table from a query, as CREATE TABLE AS and SELECT INTO do.
func copiesRows(stmt *sqlscan.Statement, tree *sqltree.Tree) bool {
	defines := slices.ContainsFunc(stmt.Findings, func(f sqlscan.Finding) bool {
		return f.Effect == engine.EffectDefine && !f.Planned
	})
	switch root := tree.Root.(type) {
	case *sqltree.CreateTable:
		return root.Query != nil && !root.WithoutRows
	case *sqltree.Query, *sqltree.Explain:
		return defines
	case *sqltree.Opaque:
		// It may be behind a prefix, such as EXPLAIN ANALYZE.
		creates := slices.ContainsFunc(tree.Tokens, func(token sqlscan.Token) bool { return token.Is("CREATE") })
		return defines && creates && !mentioners[stmt.Verb] && len(sqltree.All[*sqltree.Query](root)) > 0
	default:
		return false
	}
}

// alteration returns the reason of the first action that may lose stored values.
func (a *Assessor) alteration(ctx context.Context, tree *sqltree.Tree, alter *sqltree.Alter) (first Reason, _ error) {
	for _, action := range alter.Actions {
		reason, err := a.action(ctx, tree, alter.Name, action)
		if err != nil {
			return Reason{}, err
		}
		first = cmp.Or(first, reason)
		switch {
		case action.Kind == sqltree.RenameTable:
			a.redefined[columnKey(action.NewName, "")] = true
		case action.Kind == sqltree.RenameColumn:
			a.redefined[columnKey(alter.Name, action.NewName.Last())] = true
		case action.Column != nil:
			a.redefined[columnKey(alter.Name, action.Column.Name.Last())] = true
		}
	}
	return first, nil
}

// columnKey stands for a whole table if column is empty.
func columnKey(table sqltree.Name, column string) engine.Name {
	return engine.Name{Schema: strings.ToLower(table.Last()), Name: strings.ToLower(column)}
}

func (a *Assessor) action(
	ctx context.Context, tree *sqltree.Tree, table sqltree.Name, action *sqltree.Action,
) (Reason, error) {
	name := action.Name.Last()
	switch action.Kind {
	case sqltree.UnknownAction:
		return Reason{Code: UnknownAlteration}, nil
	case sqltree.DropColumn, sqltree.DropRows:
		return Reason{Code: DropsPart}, nil
	case sqltree.SetExpression, sqltree.SetType, sqltree.RedefineColumn:
	default:
		return Reason{}, nil
	}
	switch {
	case name == "":
		return Reason{Code: UnknownAlteration}, nil
	case action.Value != nil, action.Column.Generated != nil:
		return Reason{RewritesColumn, name}, nil
	case action.Column.Recoded:
		return Reason{NarrowsColumn, name}, nil
	case action.Column.Type.Empty():
		return Reason{}, nil
	}
	oldType, err := a.typeOf(ctx, table, name)
	if err != nil || keepsValues(oldType, tree.Text(action.Column.Type), tree.Dialect) {
		return Reason{}, err
	}
	return Reason{NarrowsColumn, name}, nil
}

// typeOf returns the type that a column has when the statement runs, or nothing if that is not known.
func (a *Assessor) typeOf(ctx context.Context, name sqltree.Name, column string) (string, error) {
	if a.redefined[columnKey(name, "")] || a.redefined[columnKey(name, column)] {
		return "", nil
	}
	table, err := a.tables.Find(ctx, name.Object())
	if table == nil {
		return "", err
	}
	found := ""
	for _, c := range table.Columns {
		if c.Name == column || found == "" && strings.EqualFold(c.Name, column) {
			found = c.Type
		}
	}
	return found, nil
}
