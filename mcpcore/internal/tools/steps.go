package tools

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// stepFields declares an item of the argument steps. Its fields are those of execute, which explains them.
func stepFields() []param {
	return []param{sqlParam(), {name: "params", kind: list, mayBeBlank: true}, {name: "expectRows", kind: integer}}
}

// transactionSteps returns the statements of a transaction, in whichever form the caller gave them.
func (c *call) transactionSteps() ([]writeStep, error) {
	sqls, items := c.args.texts("sqls"), c.args.list("steps")
	switch count := len(sqls) + len(items); {
	case len(sqls) > 0 && len(items) > 0:
		return nil, invalid("Give either sqls or steps, not both.")
	case count == 0 || count > maxSteps:
		return nil, invalid("Give a script, or from 1 to %d statements in sqls or steps.", maxSteps)
	}
	var steps []writeStep
	for _, sql := range sqls {
		steps = append(steps, writeStep{SQL: sql})
	}
	for i, item := range items {
		step, err := readStep(item)
		if err != nil {
			return nil, invalid("Step %d: %v No step was run.", i, err)
		}
		steps = append(steps, step)
		c.trail.statements = append(c.trail.statements, step.SQL)
	}
	return steps, nil
}

func readStep(item engine.Value) (writeStep, error) {
	args, unknown, err := readArguments(item.Bytes, stepFields())
	switch {
	case args == nil || item.Kind == engine.Null:
		return writeStep{}, invalid("It must be an object with sql, and perhaps params and expectRows.")
	case len(unknown) > 0:
		return writeStep{}, invalid("Unknown field %s.", describeUnknown(unknown, stepFields()))
	case err != nil:
		return writeStep{}, err
	default:
		return newWriteStep(args.text("sql"), args.list("params"), args)
	}
}
