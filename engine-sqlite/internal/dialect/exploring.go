package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func exploring() engine.Exploring {
	return engine.Exploring{
		RowKey:   "_rowid_",
		Random:   "(random() / 18446744073709551616.0 + 0.5)",
		Text:     "CAST({} AS TEXT) COLLATE BINARY",
		Length:   "length({})",
		Contains: "CAST({} AS TEXT) GLOB {value}",
		Pattern:  engine.PatternGlob,

		LooseTypes: true,
	}
}
