-- A schema as a person keeps it; the shell runs it too.
.bail on
PRAGMA foreign_keys = OFF;
BEGIN TRANSACTION;
CREATE TABLE log (item REFERENCES items, line);
CREATE TABLE items (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT, picture BLOB);
INSERT INTO log VALUES (99, 'an orphan');
CREATE INDEX by_name ON items (name)
;
CREATE TRIGGER noted AFTER INSERT ON items BEGIN
  INSERT INTO log VALUES (NEW.id, CASE WHEN NEW.name > '' THEN 'added; ' || NEW.name END); -- it's logged
END;
CREATE VIRTUAL TABLE words USING fts5(body);
INSERT INTO words VALUES ('one two');
INSERT INTO items (name, picture) VALUES ('it''s; Ünï 😀
\', x'00ff27');
CREATE TEMP TABLE staged AS SELECT 'a' AS name;
COMMIT;
INSERT INTO log VALUES (last_insert_rowid(), 'the last');
VACUUM;
INSERT INTO items (name) SELECT name FROM staged;
SAVEPOINT s;
DELETE FROM log;
ROLLBACK TO s;
RELEASE s;
BEGIN IMMEDIATE;
DELETE FROM log;
ROLLBACK;
INSERT INTO log VALUES (NULL, 'no semicolon')
