package oracle

import (
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb/scripted"
)

const migration = `SET DEFINE OFF
ALTER SESSION SET NLS_DATE_FORMAT = 'DD.MM.YYYY';
DELETE FROM t;
SAVEPOINT a;
ROLLBACK TO a;
BEGIN EXECUTE IMMEDIATE 'DROP TABLE u'; END;
/
CREATE OR REPLACE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN :new.id := 1; END;
/
SHOW ERRORS
UPDATE t SET a = 'R&D';
ROLLBACK;
EXIT
`

func TestAScriptCommitsBeforeCodeThatMay(t *testing.T) {
	session, server := scriptedConn(t)
	server.On(transactionID, scripted.Row("1.1"))
	_, err := enginetest.RunScript(t, session, engine.Full, migration)
	must(t, err)
	var sent []string
	for _, call := range server.Take() {
		if call.SQL != "<ping>" && call.SQL != transactionID && call.SQL != startTransaction {
			sent = append(sent, call.SQL)
		}
	}
	want := `ALTER SESSION SET DDL_LOCK_TIMEOUT = 5
ALTER SESSION SET NLS_DATE_FORMAT = 'DD.MM.YYYY'
DELETE FROM t
SAVEPOINT a
ROLLBACK TO a
COMMIT
BEGIN EXECUTE IMMEDIATE 'DROP TABLE u'; END;
COMMIT
CREATE OR REPLACE TRIGGER g BEFORE INSERT ON t FOR EACH ROW BEGIN :new.id := 1; END;
UPDATE t SET a = 'R&D'
ROLLBACK
<close>`
	if got := strings.Join(sent, "\n"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAScriptCannotChangeItsSessionInReadWriteMode(t *testing.T) {
	session, server := scriptedConn(t)
	if line, err := enginetest.RunScript(t, session, engine.ReadWrite, migration); line != 2 {
		t.Errorf("got line %d and %v", line, err)
	}
	server.Expect(t, "<close>")
}
