package tools

import (
	"encoding/json"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/overview"
)

const (
	// A diagram has columns if it fits in columnsDiagramBytes with them. Otherwise the view asks for those it draws.
	columnsDiagramBytes = 128 << 10
	diagramBytes        = 1 << 20
)

// A diagram is what the views draw of the tables that the schema tool describes in words.
type diagram struct {
	TableCount int            `json:"tableCount"`
	Tables     []diagramTable `json:"tables"`
}

type diagramTable struct {
	Name      string           `json:"name"`
	Kind      engine.TableKind `json:"kind,omitempty"`
	Rows      *int64           `json:"rows,omitempty"`
	Estimated bool             `json:"estimated,omitempty"`
	Columns   []diagramColumn  `json:"columns,omitzero"`
	Keys      []diagramKey     `json:"keys,omitempty"`
}

type diagramColumn struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Primary bool   `json:"primary,omitempty"`
	Masked  bool   `json:"masked,omitempty"`
}

type diagramKey struct {
	Columns []string `json:"columns"`
	To      string   `json:"to"`
}

func drawDiagram(schema overview.Schema, tables []engine.Table) json.RawMessage {
	budget := &encode.Budget{Left: columnsDiagramBytes}
	drawn := encode.TakeAs(budget, tables, func(t engine.Table) diagramTable {
		box := drawTable(schema, &t)
		box.Columns = drawColumns(schema, &t)
		return box
	})
	if budget.Spent {
		bare := func(t engine.Table) diagramTable { return drawTable(schema, &t) }
		drawn = encode.TakeAs(&encode.Budget{Left: diagramBytes}, tables, bare)
	}
	return encode.Marshal(diagram{len(tables), drawn})
}

func drawTable(schema overview.Schema, table *engine.Table) diagramTable {
	box := diagramTable{Name: schema.TableName(table.Name), Kind: table.Kind}
	if count, ok := schema.Counts[table.Name]; ok {
		box.Rows, box.Estimated = &count.Rows, count.Estimate
	}
	for _, key := range schema.KeysFrom(table.Name) {
		box.Keys = append(box.Keys, diagramKey{key.FromColumns, schema.TableName(key.To)})
	}
	return box
}

func drawColumns(schema overview.Schema, table *engine.Table) []diagramColumn {
	primary := catalog.PrimaryKey(table)
	columns := make([]diagramColumn, len(table.Columns))
	for i, column := range table.Columns {
		columns[i] = diagramColumn{
			Name: column.Name, Type: column.Type, Primary: slices.Contains(primary, column.Name),
			Masked: slices.Contains(schema.Masked[table.Name], column.Name),
		}
	}
	return columns
}
