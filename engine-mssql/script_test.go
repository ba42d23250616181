package mssql

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb/scripted"
)

const migration = `CREATE DATABASE shop
GO
USE shop
SET XACT_ABORT ON
SET IDENTITY_INSERT t ON
BEGIN TRANSACTION;
INSERT t (id) VALUES (1)
SAVE TRAN a
ROLLBACK TRAN a
GO
DECLARE @name sysname;
SELECT @name = name FROM sys.default_constraints;
IF @name IS NOT NULL EXEC(N'ALTER TABLE t DROP CONSTRAINT ' + @name);
GO
COMMIT;
GO
CREATE PROCEDURE p AS SET NOCOUNT ON; SELECT 1;
GO
BEGIN TRY BEGIN TRAN; DELETE t; COMMIT; END TRY BEGIN CATCH ROLLBACK; THROW; END CATCH
`

func TestAScriptKeepsItsSession(t *testing.T) {
	session, server := scriptedConn(t, engine.Config{})
	server.On("INSERT t", scripted.Reply{Results: []scripted.Result{outcomeResult(1, nil)}})
	_, err := enginetest.RunScript(t, session, engine.Full, migration)
	must(t, err)
	server.Expect(t, "<reset>", "SET DATEFORMAT ymd",
		"IMPLICIT_TRANSACTIONS OFF", "CREATE DATABASE shop", "<ping>",
		beginWrite, " USE shop", writeState, " SET XACT_ABORT ON", writeState, " SET IDENTITY_INSERT t ON", writeState,
		"INSERT t (id) VALUES (1)", " SAVE TRAN a", writeState, " ROLLBACK TRAN a", writeState,
		" BEGIN DECLARE @name sysname;\nSELECT @name", writeState, commit, "<ping>",
		beginWrite, " CREATE PROCEDURE p AS SET NOCOUNT ON; SELECT 1", writeState, " BEGIN "+
			"TRY", writeState, commit, "<ping>",
		"<close>")
}

func TestAScriptThatIsRefusedSendsNothing(t *testing.T) {
	for second, mode := range map[string]engine.Mode{
		"DROP TABLE t": engine.ReadWrite, "SET XACT_ABORT ON": engine.ReadWrite, "DECLARE @a int": engine.ReadWrite,
		"SET QUOTED_IDENTIFIER OFF": engine.ReadWrite, "SET NOEXEC ON": engine.Full, "BEGIN " +
			"DISTRIBUTED TRAN": engine.Full,
		"SET NOCOUNT, IMPLICIT_TRANSACTIONS ON": engine.Full, "BEGIN TRAN": engine.Full,
	} {
		session, server := scriptedConn(t, engine.Config{})
		if line, err := enginetest.RunScript(t, session, mode, "DELETE t\n"+second); line != 2 {
			t.Errorf("%s: got line %d and %v", second, line, err)
		}
		server.Expect(t, "<close>")
	}
}
