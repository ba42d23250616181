package sqldb

import (
	"context"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// Objects runs a query whose rows are a kind, a name and a table, each of the last two with its schema before it,
// and up to two pieces of code. The rows of one object come together and in order.
// IN_SCOPE is as for the other queries.
func (c *CatalogReader) Objects(ctx context.Context, query string, scope engine.Scope) ([]engine.Object, error) {
	var objects []engine.Object
	var current engine.Object
	var code strings.Builder
	err := c.each(ctx, query, scope, func(r Record) {
		object := engine.Object{Kind: r.Text(0), Name: r.Name(1), Table: r.Name(3)}
		if len(objects) == 0 || object != current {
			objects, current = append(objects, object), object
			code.Reset()
		}
		code.WriteString(r.Text(5) + r.Text(6))
		objects[len(objects)-1].Code = code.String()
	})
	return objects, err
}

// rowRuleSteps returns what it takes to read the partitioning and the policies of one table, if it has any.
func (c *CatalogReader) rowRuleSteps(table *engine.Table) (steps []catalogStep) {
	if table.Kind == engine.PartitionedTable {
		steps = append(steps, catalogStep{queries: c.Partitioning, dispensable: "partitions", visit: func(r Record) {
			table.Partitioning = &engine.Partitioning{Key: r.Text(0), Count: int(r.Int(1))}
		}})
	}
	if table.RowSecurity {
		steps = append(steps, catalogStep{queries: c.Policies, dispensable: "policies", visit: func(r Record) {
			table.Policies = append(table.Policies, engine.Policy{
				Name: r.Text(0), Command: r.Text(1), Using: r.Text(2), Check: r.Text(3), Restrictive: true,
			})
		}})
	}
	return steps
}
