package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// script describes the files that sqlcmd and Management Studio run.
func script() engine.Script {
	const transaction = "TRAN|TRANSACTION"
	return engine.Script{
		Commands: []engine.Command{
			{Action: engine.CommandSkip, Starts: ":on error exit"},
			{Action: engine.CommandStop, Starts: ":quit"},
			{Action: engine.CommandRefuse, Starts: ":|!!"},
		},
		Scoped: engine.NewWords("DECLARE RETURN GOTO @@ROWCOUNT @@ERROR @@TRANCOUNT SCOPE_IDENTITY ROWCOUNT_BIG"),
		Refused: engine.NewRules(engine.Rule{
			// Each would keep a later COMMIT from doing what it reports.
			Match: "SET ... NOEXEC|PARSEONLY|FMTONLY|IMPLICIT_TRANSACTIONS|ANSI_DEFAULTS|" +
				"SHOWPLAN_ALL|SHOWPLAN_TEXT|SHOWPLAN_XML ... ON",
			Instead: "Remove it. The script stops at its first error, and dryRun tries it without keeping anything.",
		}),
		Begins:     engine.NewPhrases("BEGIN " + transaction + " <name>? <end>"),
		Commits:    engine.NewPhrases("COMMIT WORK? <end>; COMMIT " + transaction + " <name>? <end>"),
		Rollbacks:  engine.NewPhrases("ROLLBACK WORK|" + transaction + "? <end>"),
		Savepoints: engine.NewPhrases("SAVE " + transaction + " <name> <end>"),
		Rewinds:    engine.NewPhrases("ROLLBACK " + transaction + " <name> <end>"),
		// A change of the isolation level to SNAPSHOT must come before the transaction.
		EarlySettings: engine.NewPhrases("SET TRANSACTION ISOLATION LEVEL SNAPSHOT"),
		Settings:      engine.NewPhrases("SET !<variable>"),
	}
}
