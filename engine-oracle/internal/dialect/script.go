package dialect

import "github.com/any-db-mcp/any-db-mcp/mcpcore/engine"

// The commands of SQL*Plus, with their usual short forms.
const (
	changesOutcome = "EXIT ROLLBACK|QUIT ROLLBACK|SET AUTOCOMMIT ON|SET SQLTERMINATOR|SET SQLT"
	changesDisplay = "REM|REMARK|PRO|PROMPT|SHO|SHOW|WHENEVER|COL|COLUMN|TTITLE|BTITLE|SPOOL OFF|" +
		"SET DEFINE|SET DEF|SET SCAN|SET ECHO|SET FEEDBACK|SET FEED|SET HEADING|SET HEAD|SET LINESIZE|SET LINES|" +
		"SET LONG|SET NUMWIDTH|SET PAGESIZE|SET PAGES|SET SERVEROUTPUT|SET SERVEROUT|SET SQLBLANKLINES|SET TAB|" +
		"SET TERMOUT|SET TERM|SET TIMING|SET TRIMSPOOL|SET VERIFY|SET AUTOCOMMIT OFF"
	otherCommands = "@|!|$|HOST|HO|START|CONNECT|CONN|DISCONNECT|SPOOL|SPO|DEFINE|DEF|UNDEFINE|" +
		"ACCEPT|PAUSE|VARIABLE|VAR|PRINT|EDIT|GET|SAVE|COPY|PASSWORD|SHUTDOWN|STARTUP"
)

// script describes the files that SQL*Plus runs.
func script() engine.Script {
	return engine.Script{
		Commands: []engine.Command{
			{Action: engine.CommandRefuse, Starts: changesOutcome},
			{Action: engine.CommandStop, Starts: "EXIT|QUIT"},
			{Action: engine.CommandSkip, Starts: changesDisplay},
			{Action: engine.CommandRefuse, Starts: otherCommands},
		},
		PlainLineEnds: true,
		Commits:       engine.NewPhrases("COMMIT WORK? <end>"),
		Rollbacks:     engine.NewPhrases("ROLLBACK WORK? <end>"),
		Savepoints:    engine.NewPhrases("SAVEPOINT"),
		Rewinds:       engine.NewPhrases("ROLLBACK WORK? TO"),
		Controls:      engine.NewPhrases("SET TRANSACTION"),
		Settings:      engine.NewPhrases("ALTER SESSION SET"),
		Locks:         engine.NewPhrases("SET ROLE"),
		Redirects:     engine.NewPhrases("ALTER SESSION SET ... current_schema|container"),
		Alone:         engine.NewPhrases("BEGIN|DECLARE ... COMMIT|ROLLBACK|IMMEDIATE"),
	}
}
