package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func exploring() engine.Exploring {
	return engine.Exploring{
		Pages:  "TABLESAMPLE SYSTEM ({})",
		Random: "random()",
		// A column's own collation may be one that allows no pattern.
		Text:     `CAST({} AS text) COLLATE "C"`,
		Length:   "length({})",
		Contains: `CAST({} AS text) COLLATE "C" ~ {value}`,
		Pattern:  engine.PatternRegexp,

		Conversions: map[string]string{"money": "CAST({} AS numeric)"},
	}
}
