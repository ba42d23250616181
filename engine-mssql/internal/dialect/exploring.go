package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func exploring() engine.Exploring {
	return engine.Exploring{
		Pages: "TABLESAMPLE SYSTEM ({} PERCENT)",
		// RAND() is drawn once for a whole query.
		Random:   "(CHECKSUM(NEWID()) / 4294967296.0 + 0.5)",
		Text:     "CAST({} AS nvarchar(max)) COLLATE Latin1_General_100_BIN2",
		Length:   "LEN({})",
		Contains: "CHARINDEX({value}, LOWER(CAST({} AS nvarchar(max)) COLLATE Latin1_General_100_BIN2)) > 0",
		// These would be spelt with the name of the month.
		Conversions: map[string]string{
			"datetime":      "CONVERT(nvarchar(30), {}, 121)",
			"smalldatetime": "CONVERT(nvarchar(30), {}, 121)",
		},
	}
}
