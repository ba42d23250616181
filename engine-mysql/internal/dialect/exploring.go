package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func exploring() engine.Exploring {
	return engine.Exploring{
		Random:   "RAND()",
		Text:     "CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin",
		Length:   "CHAR_LENGTH({})",
		Contains: "INSTR(LOWER(CONVERT({} USING utf8mb4) COLLATE utf8mb4_bin), {value}) > 0",
	}
}
