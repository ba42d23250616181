package route

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// widen returns all the columns that a step may set, in the table's order, or nil for any.
func (k *walk) widen(step *Step) []string {
	if step.Event != Update || step.Columns == nil {
		return nil
	}
	set := slices.Clone(step.Columns)
	for _, name := range set {
		isNamed := func(c engine.Column) bool { return strings.EqualFold(c.Name, name) }
		if !slices.ContainsFunc(step.Table.Columns, isNamed) {
			return nil // it may be an alias of the key
		}
	}
	for _, trigger := range step.Triggers {
		if trigger.Timing != "BEFORE" {
			continue
		}
		code, err := sqltree.ParseCode(trigger.Body, k.Dialect)
		if err != nil || len(code.Tokens) == 0 {
			return nil
		}
		set = append(set, code.AssignedFields()...)
	}
	return k.withComputed(step.Table, set)
}

// withComputed returns the table's columns that are in set, or are computed from one that is.
func (k *walk) withComputed(table *Table, set []string) (columns []string) {
	for grown := true; grown; {
		grown = false
		for _, column := range table.Columns {
			if !includes(set, column.Name) && k.computedFrom(column, set) {
				set, grown = append(set, column.Name), true
			}
		}
	}
	for _, column := range table.Columns {
		if includes(set, column.Name) {
			columns = append(columns, column.Name)
		}
	}
	return columns
}

func (k *walk) computedFrom(column engine.Column, set []string) bool {
	if !strings.HasPrefix(column.Extra, "generated ") {
		return false
	}
	tree, err := sqltree.ParseExpr(column.Expression, k.Dialect)
	if err != nil || len(tree.Tokens) == 0 {
		return true
	}
	isSet := func(input *sqltree.Column) bool { return includes(set, input.Last()) }
	return slices.ContainsFunc(sqltree.All[*sqltree.Column](tree.Root), isSet)
}
