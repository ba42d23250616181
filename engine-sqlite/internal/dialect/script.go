package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// The pragmas that a script may set for its own connection. Others reach other files or the whole process.
const (
	// EarlyPragmas have no effect inside a transaction, or fail there.
	EarlyPragmas = "foreign_keys|synchronous|temp_store"
	Pragmas      = "analysis_limit|automatic_index|cache_size|cache_spill|case_sensitive_like|" +
		"ignore_check_constraints|legacy_alter_table|recursive_triggers|" +
		"reverse_unordered_selects|secure_delete|writable_schema"
)

// script describes the files that the sqlite3 shell runs.
func script() engine.Script {
	return engine.Script{
		Commands: []engine.Command{
			{Action: engine.CommandSkip,
				Starts: ".bail|.changes|.echo|.header|.headers|.mode|.nullvalue|.print|.timer|.width|" +
					".dbconfig defensive"},
			{Action: engine.CommandStop, Starts: ".exit|.quit"},
			{Action: engine.CommandRefuse, Starts: "."},
		},
		PlainLineEnds: true,
		Refused: engine.NewRules(
			engine.Rule{Match: "ATTACH|DETACH", Instead: "Use a separate connection for each file."},
			engine.Rule{
				Match: "PRAGMA <schema> !" + EarlyPragmas + "|" + Pragmas,
				Instead: "Remove it. A script can change only the settings of its own connection, " +
					"such as foreign_keys.",
			},
		),
		Begins:        engine.NewPhrases("BEGIN DEFERRED|IMMEDIATE|EXCLUSIVE? TRANSACTION? <name>? <end>"),
		Commits:       engine.NewPhrases("COMMIT|END TRANSACTION? <name>? <end>"),
		Rollbacks:     engine.NewPhrases("ROLLBACK TRANSACTION? <end>"),
		Savepoints:    engine.NewPhrases("SAVEPOINT"),
		Rewinds:       engine.NewPhrases("ROLLBACK TRANSACTION? TO"),
		Controls:      engine.NewPhrases("RELEASE"),
		EarlySettings: engine.NewPhrases("PRAGMA <schema> " + EarlyPragmas + " =|("),
		Settings:      engine.NewPhrases("PRAGMA <schema> " + Pragmas + " =|("),
	}
}
