package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

func phrases() engine.Phrases {
	return engine.Phrases{
		TableHints:  engine.NewPhrases("TABLESAMPLE <schema> <name> ( ... ); REPEATABLE ( !<name> ... )"),
		Comparisons: engine.NewPhrases("ILIKE|OVERLAPS; SIMILAR TO"),
		Operators:   engine.NewPhrases("OPERATOR ( ... )"),
		Prefixes:    engine.NewPhrases("VARIADIC"),
		Suffixes:    engine.NewPhrases("ISNULL|NOTNULL; AT LOCAL"),
		Literals: engine.NewPhrases(`DATE|TIME|TIMESTAMP|TIMESTAMPTZ|UUID|JSON|JSONB|TEXT <string>;
			TIME|TIMESTAMP WITH|WITHOUT TIME ZONE <string>`),
		Units:         engine.NewWords("YEAR MONTH DAY HOUR MINUTE SECOND"),
		RowVersions:   engine.NewWords("OLD NEW"),
		CreateOptions: engine.NewPhrases("UNLOGGED|CONSTRAINT|TRUSTED|PROCEDURAL"),
		ColumnOptions: engine.NewPhrases("STORAGE|COMPRESSION <name>; OPTIONS ( ... )"),
		Subjects: engine.NewPhrases(`CLUSTER|ANALYZE|ANALYSE|VACUUM ( ... ); CLUSTER|ANALYZE|ANALYSE VERBOSE?;
			VACUUM FULL? FREEZE? VERBOSE? ANALYZE|ANALYSE?; REINDEX TABLE|INDEX CONCURRENTLY?;
			REINDEX ( ... ) TABLE|INDEX CONCURRENTLY?; REFRESH MATERIALIZED VIEW CONCURRENTLY?; LOCK TABLE?;
			COMMENT ON TABLE|VIEW|COLUMN; COMMENT ON MATERIALIZED VIEW; COMMENT ON CONSTRAINT|TRIGGER <name> ON !DOMAIN;
			CREATE OR? REPLACE? CONSTRAINT? TRIGGER ... ON; CREATE|ALTER POLICY <name> ON; ALTER TRIGGER <name> ON;
			CREATE OR? REPLACE? RULE ... TO; CREATE STATISTICS ... FROM; COPY !(`),
		Settings: engine.NewPhrases(`SET|RESET|ENABLE|DISABLE|FORCE|NO|CLUSTER|OWNER|REPLICA|INHERIT|OF|OPTIONS; NOT OF;
			ATTACH|DETACH PARTITION; ALTER CONSTRAINT; ADD VALUE IF|<string>; RENAME VALUE <string>`),
	}
}

func widenings() []string {
	return []string{
		"smallint|int2 < integer|int|int4 < bigint|int8 < numeric|decimal",
		"numeric()|decimal() < numeric|decimal",
		"real|float4 < double precision|float8|float",
		"character varying()|varchar() < character varying|varchar|text",
		"character()|char()",
		"boolean|bool",
		"timestamp() without time zone|timestamp() < timestamp without time zone|timestamp",
		"timestamp() with time zone|timestamptz() < timestamp with time zone|timestamptz",
		"time() without time zone|time() < time without time zone|time",
		"date < timestamp without time zone|timestamp",
	}
}
