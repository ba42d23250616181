package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func exploring() engine.Exploring {
	return engine.Exploring{
		Pages:    "SAMPLE BLOCK ({})",
		Random:   "DBMS_RANDOM.VALUE",
		Text:     "TO_NCHAR({})",
		Length:   "LENGTH({})",
		Contains: "INSTR(LOWER({}), {value}) > 0",
		Conversions: map[string]string{
			"json":      "JSON_SERIALIZE({} RETURNING CLOB)",
			"date":      "TO_CHAR({}, 'YYYY-MM-DD HH24:MI:SS')",
			"timestamp": "TO_CHAR({}, 'YYYY-MM-DD HH24:MI:SS.FF')",
		},
	}
}
