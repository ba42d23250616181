package sqlite_test

import (
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// contacts is a file as an application with a collation of its own leaves it.
const contacts = `CREATE TABLE contacts (id INTEGER PRIMARY KEY, name TEXT COLLATE NOCASE, note TEXT, more TEXT);
	CREATE INDEX by_name ON contacts (name); INSERT INTO contacts (name) VALUES ('b'), ('A'), ('a');
	CREATE TABLE tags (tag TEXT COLLATE NOCASE PRIMARY KEY) WITHOUT ROWID; INSERT INTO tags VALUES ('x'), ('y');
	PRAGMA writable_schema = ON; UPDATE sqlite_schema SET sql = replace(sql, 'NOCASE', 'LOCALIZED')`

func TestApplicationsOwnCollation(t *testing.T) {
	for _, encoding := range []string{"UTF-8", "UTF-16"} {
		s := connect(t, seeded(t, "PRAGMA encoding = '"+encoding+"'; "+contacts), engine.Full)
		for range 2 { // A failure must leave nothing behind, nor must a success.
			s.expect("SELECT count(*) FROM contacts", "3")
			s.expect("SELECT tag FROM tags", "x y")
			s.expect("SELECT name FROM contacts WHERE id = 1", "b")
			s.expect("SELECT id FROM contacts WHERE name COLLATE NOCASE = 'a' ORDER BY id", "2 3")
			for _, sql := range []string{
				"SELECT id FROM contacts WHERE name = 'a'", "SELECT name FROM contacts NOT INDEXED ORDER BY name",
				"SELECT count(DISTINCT name) FROM contacts", "SELECT 1 FROM tags WHERE tag > 'x'",
			} {
				got, err := s.read(sql)
				wantError(t, err, engine.CodeSQL, "COLLATE NOCASE")
				equal(t, got, "")
			}
			_, err := s.try(engine.KindWrite, "INSERT INTO contacts (name) VALUES ('c')")
			wantError(t, err, engine.CodeSQL, "LOCALIZED")
			_, err = s.try(engine.KindAdmin, "REINDEX by_name")
			wantError(t, err, engine.CodeSQL, "LOCALIZED")
		}
		counts, err := s.RowCounts(t.Context(), engine.Scope{})
		must(t, err)
		equal(t, counts[engine.Name{Name: "contacts"}], engine.RowCount{Rows: 3})
	}
}

func TestKeyToAColumnThatIsNotUnique(t *testing.T) {
	path := seeded(t, `CREATE TABLE parent (code); INSERT INTO parent VALUES (1);
		CREATE TABLE child (code REFERENCES parent (code))`)
	const insert = "INSERT INTO child VALUES (1)"
	s := connect(t, path, engine.Full)
	_, err := s.try(engine.KindWrite, insert)
	wantError(t, err, engine.CodeSQL, "CREATE UNIQUE INDEX")
	wantError(t, err, engine.CodeSQL, "_foreign_keys=off")
	join(t, open(t, withOptions(path, "_foreign_keys=off"))).admin(insert)
	s.admin("CREATE UNIQUE INDEX one_code ON parent (code)", insert)
}

func TestTextOfAnOldFullTextTableCanBeFound(t *testing.T) {
	s := connect(t, seeded(t, `CREATE TABLE notes_content (docid INTEGER PRIMARY KEY, c0body);
		INSERT INTO notes_content VALUES (1, 'milk'); PRAGMA writable_schema = ON;
		INSERT INTO sqlite_schema VALUES ('table', 'notes', 'notes', 0, 'CREATE VIRTUAL TABLE notes USING fts4(body)')`),
		engine.ReadOnly)
	const wayRound = "notes_content (docid, c0body)"
	_, err := s.read("SELECT body FROM Notes WHERE body MATCH 'milk'")
	wantError(t, err, engine.CodeSQL, wayRound)
	if reason := s.describe("notes").Unreadable[0].Reason; !strings.Contains(reason, wayRound) {
		t.Error(reason)
	}
	s.expect("SELECT c0body FROM notes_content WHERE c0body LIKE '%milk%'", "milk")
}
