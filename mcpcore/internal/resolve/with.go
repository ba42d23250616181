package resolve

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// A withTable is a name that WITH declares.
type withTable struct {
	node *sqltree.CTE
	// body is the scope that its query is read in.
	body  *scope
	begun bool
	// relation is nil until its columns are known.
	relation *Relation
}

// with binds the bodies of a WITH clause, and returns the scope that has their names.
func (r *resolver) with(with *sqltree.With, outer *scope) *scope {
	if with == nil {
		return outer
	}
	declared := &scope{outer: outer, with: make([]*withTable, len(with.Tables))}
	recursive := with.Recursive || r.dialect.Privacy.ImplicitRecursion
	for i, node := range with.Tables {
		visible := declared.with[:i]
		if recursive {
			visible = declared.with
		}
		declared.with[i] = &withTable{node: node, body: &scope{outer: outer, with: visible, withBody: true}}
	}
	for _, table := range declared.with {
		r.withRelation(table)
	}
	return declared
}

// findWith returns the declaration that the name of a table stands for, or nil.
func (r *resolver) findWith(name sqltree.Name, in *scope) *withTable {
	if len(name.Parts) != 1 {
		return nil
	}
	for s := in; s != nil && r.spend(1+len(s.with)/16); s = s.outer {
		for _, table := range s.with {
			if r.sameName(table.node.Name.Last(), name.Last()) {
				return table
			}
		}
	}
	return nil
}

// withRelation returns the columns of a name from WITH, and binds its body the first time.
func (r *resolver) withRelation(table *withTable) *Relation {
	if !table.begun {
		table.begun = true
		body := r.queryOf(table.node.Query, table.body, table)
		r.declareColumns(table, body)
		r.fill(table.relation, body, table.node.Start)
		r.search(table)
	}
	if table.relation == nil { // it is named in its own first branch
		table.relation = &Relation{Rest: &Column{}, Rows: &Column{}}
	}
	return table.relation
}

// declareColumns gives a name from WITH its columns, without their inputs, unless it has them already.
func (r *resolver) declareColumns(table *withTable, first *Relation) {
	if table.relation != nil {
		return
	}
	rel := r.relation()
	names := table.node.Columns
	for i := range max(len(names), len(first.Columns)) {
		if !r.spend(1) {
			break
		}
		var c *Column
		if i < len(names) {
			c = r.column(names[i].Last())
		} else {
			c = r.column(first.Columns[i].Name)
			c.guessed = first.Columns[i].guessed || len(names) > first.Placed
		}
		if i < first.Placed {
			c.Type = first.Columns[i].Type
		}
		rel.Columns = append(rel.Columns, c)
	}
	rel.Placed = min(max(len(names), first.Placed), len(rel.Columns))
	if first.Rest != nil || table.node.Search != nil {
		rel.Rest = &Column{}
	}
	table.relation = rel
}

// fill gives the columns of rel the values of those of body, by position.
func (r *resolver) fill(rel, body *Relation, at int) {
	r.use(body.Rows, rel.Rows, Computed, at)
	placed := min(rel.Placed, body.Placed)
	for i, c := range rel.Columns[:placed] {
		r.use(body.Columns[i], c, Shown, at)
	}
	if unplaced := rel.All()[placed:]; len(unplaced) > 0 {
		pool := r.unplaced(body, placed, at)
		for _, c := range unplaced {
			r.use(pool, c, Shown, at)
		}
	}
}

// search binds SEARCH and CYCLE, which choose and order rows by the columns that they name.
func (r *resolver) search(table *withTable) {
	if table.node.Search == nil {
		return
	}
	in := &scope{aliases: table.relation.Columns}
	r.expr(table.node.Search, in, table.relation.Rows, Computed)
}
