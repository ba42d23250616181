package write

import (
	"fmt"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/capture"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
)

// A Namer puts tables into words for a caller, who must not learn the name of a hidden one.
type Namer struct {
	Hidden func(engine.Name) bool
	// short is nil until the catalog has been read.
	short func(engine.Name) string
}

// Table returns a table's name, without its schema where SQL needs none.
func (n *Namer) Table(table engine.Name) string {
	switch {
	case n.Hidden(table):
		return "a hidden table"
	case n.short == nil:
		return table.String()
	default:
		return n.short(table)
	}
}

// Obstacle returns a sentence.
func (n *Namer) Obstacle(obstacle *undo.Obstacle) string {
	switch {
	case obstacle.Table == engine.Name{}:
		return obstacle.Why
	case n.Hidden(obstacle.Table):
		return "It changes a hidden table whose rows cannot be put back."
	default:
		return "The table " + n.Table(obstacle.Table) + " " + obstacle.Why + "."
	}
}

// Caveat returns a sentence.
func (n *Namer) Caveat(caveat capture.Caveat) string {
	if caveat.Table == (engine.Name{}) {
		return caveat.Text
	}
	return fmt.Sprintf(caveat.Text, n.Table(caveat.Table))
}
