package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// script describes the files that the mysql and mariadb clients run.
func script(mode string) engine.Script {
	const autocommit = "autocommit|@@autocommit|@@session.autocommit|@@local.autocommit"
	const global = "GLOBAL|PERSIST|PERSIST_ONLY|@@global.*|@@persist.*|@@persist_only.*"
	return engine.Script{
		Commands: []engine.Command{
			{Action: engine.CommandDelimiter, Starts: `DELIMITER|\d`},
			// The comments switch on the sandbox of MariaDB's client.
			{Action: engine.CommandSkip, Starts: `/*M!999999\-|/*!999999\-|\-|warnings|nowarning|\W|notee|nopager`},
			{Action: engine.CommandStop, Starts: `exit|quit|\q`},
			{Action: engine.CommandRefuse, Starts: `\|source|system|connect|tee|pager|edit|charset|resetconnection`},
		},
		OneLine:       engine.NewWords("USE"),
		PlainLineEnds: true,
		Reading:       Reading(mode, ""),
		Refused: engine.NewRules(engine.Rule{
			Match: "XA !RECOVER; SET GLOBAL TRANSACTION", Instead: "Use START TRANSACTION and COMMIT.",
		}),
		Begins:            engine.NewPhrases("BEGIN WORK? <end>; START TRANSACTION <end>"),
		BeginsWithOptions: engine.NewPhrases("START TRANSACTION"),
		Commits:           engine.NewPhrases("COMMIT WORK? <end>"),
		Rollbacks:         engine.NewPhrases("ROLLBACK WORK? <end>"),
		Savepoints:        engine.NewPhrases("SAVEPOINT"),
		Rewinds:           engine.NewPhrases("ROLLBACK WORK? TO"),
		Controls: engine.NewPhrases("RELEASE SAVEPOINT; " +
			"SET SESSION|LOCAL? " + autocommit + " = 0|OFF|FALSE <end>"),
		EarlySettings: engine.NewPhrases("SET SESSION|LOCAL? TRANSACTION; SET SESSION? " +
			"sql_log_bin|@@sql_log_bin|@@session.sql_log_bin"),
		Locks:    engine.NewPhrases("LOCK|UNLOCK; SET ... " + autocommit),
		Settings: engine.NewPhrases("SET !PASSWORD|DEFAULT|STATEMENT; DEALLOCATE; DROP PREPARE"),
		Beyond:   engine.NewPhrases("SET " + global + "; SET ... , " + global),
	}
}
