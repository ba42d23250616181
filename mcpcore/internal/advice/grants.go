package advice

import (
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/overview"
)

// grantsHint says what the account may read of the statement's tables that it may not read whole.
func (a Adviser) grantsHint(schema overview.Schema, mentions []*mention, message string) string {
	var sentences []string
	for _, m := range mentions {
		name, granted := schema.TableName(m.Name), catalog.GrantedColumns(m.Table)
		columns := encode.Clip(schema.ColumnList(granted), maxColumnListBytes)
		switch {
		case m.Denied:
			sentences = append(sentences, "The account may read no column of "+name+".")
		case len(granted) < len(m.Columns):
			sentences = append(sentences, "Of "+name+" the account may read only: "+columns+".")
		case a.Statement.Kind == engine.KindRead && len(granted) > 0 && strings.Contains(message, m.Name.Name):
			// Some catalogs do not even list a column that is not granted.
			sentences = append(sentences, "Of "+name+" the account can see: "+columns+".")
		}
	}
	return strings.Join(sentences, " ")
}
