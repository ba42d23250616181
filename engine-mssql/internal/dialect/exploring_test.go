package dialect_test

import (
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-mssql/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestExploringPassesTheGate(t *testing.T) {
	t.Log(strings.Join(enginetest.ExploringStatements(t, dialect.New()), "\n"))
}
