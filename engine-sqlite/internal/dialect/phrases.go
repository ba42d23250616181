package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func phrases() engine.Phrases {
	return engine.Phrases{
		WriteOptions:  engine.NewPhrases("OR ROLLBACK|ABORT|FAIL|IGNORE|REPLACE"),
		TableHints:    engine.NewPhrases("INDEXED BY <name>; NOT INDEXED"),
		Comparisons:   engine.NewPhrases("GLOB|REGEXP|MATCH !FROM|,"),
		Suffixes:      engine.NewPhrases("ISNULL|NOTNULL; NOT NULL"),
		Subjects:      engine.NewPhrases("CREATE TEMP|TEMPORARY? TRIGGER ... ON"),
		CreateOptions: engine.NewPhrases("VIRTUAL"),
	}
}
