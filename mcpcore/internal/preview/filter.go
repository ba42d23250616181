package preview

import (
	"context"
	"slices"
	"strconv"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

func (w *Watch) filter(ctx context.Context) (suits bool, err error) {
	sql := w.matchingRows()
	if sql == nil {
		return false, nil
	}
	if w.before, err = w.check(ctx, sql, maxCandidates+1); err == nil {
		w.after, err = w.byKeys(ctx)
	}
	return true, err
}

// matchingRows turns an UPDATE or a DELETE into the query for its rows. It returns nil if it cannot.
func (w *Watch) matchingRows() *sqlscan.Composer {
	d := w.impact.DML
	if d.Verb != sqltree.Update && d.Verb != sqltree.Delete || d.Indirect {
		return nil
	}
	head, tail := sqlscan.FirstRows(maxCandidates+1, w.dialect)
	sql := w.composer()
	if d.With != nil {
		copyNode(sql, d.With)
	}
	sql.Text(" SELECT" + head)
	copyNode(sql, d.Target.Label())
	sql.Text(".*")
	if !w.selectNewKey(sql) {
		return nil
	}
	copyList(sql, " FROM", sourcesOf(d))
	if d.Where != nil {
		sql.Text(" WHERE")
		copyNode(sql, d.Where)
	}
	copyList(sql, " ORDER BY", d.OrderBy)
	if len(d.Limits) > 0 {
		keyword := d.Limits[0].Extent().Start - 1
		sql.Copy(keyword, d.Limits[len(d.Limits)-1].Extent().End)
	} else {
		sql.Text(tail)
	}
	return sql
}

// selectNewKey adds the new value of each part of the key that the statement sets. It fails if one cannot be foreseen.
func (w *Watch) selectNewKey(sql *sqlscan.Composer) bool {
	for _, assignment := range w.impact.DML.Set {
		for _, column := range assignment.Columns {
			part := position(w.key, column.Last())
			if part < 0 {
				continue
			}
			isPlain := w.step.Shape.Tokens[assignment.Value.Extent().Start-1].Is("=")
			if len(assignment.Columns) > 1 || !isPlain {
				return false
			}
			w.moved = append(w.moved, part)
			sql.Text(", (")
			copyNode(sql, assignment.Value)
			// Under FETCH FIRST, no two columns may have one name.
			sql.Text(") AS new_key_part_" + strconv.Itoa(len(w.moved)))
		}
	}
	return true
}

// sourcesOf returns a FROM clause for the rows of d. A target that only points into its own FROM clause is left out.
func sourcesOf(d *impact.DML) []sqltree.Source {
	if slices.Contains(sqltree.Leaves(d.From...), sqltree.Source(d.Target)) {
		return d.From
	}
	return slices.Concat(d.Targets, d.From)
}

func assignedColumns(d *impact.DML) (columns []string) {
	for _, assignment := range d.Assignments() {
		for _, column := range assignment.Columns {
			columns = append(columns, column.Last())
		}
	}
	return columns
}

func copyNode(sql *sqlscan.Composer, node sqltree.Node) {
	span := node.Extent()
	sql.Copy(span.Start, span.End)
}

// copyList writes nothing, not even the keyword, for an empty list.
func copyList[T sqltree.Node](sql *sqlscan.Composer, keyword string, nodes []T) {
	lead := keyword
	for _, node := range nodes {
		sql.Text(lead)
		copyNode(sql, node)
		lead = ","
	}
}
