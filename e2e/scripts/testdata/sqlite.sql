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
CREATE TABLE mixed (a, b TEXT, c REAL, d INTEGER);
INSERT INTO mixed VALUES(-0.0,1.50,7,'08');
INSERT INTO mixed VALUES(0.1,-007,'2.5',2.0);
INSERT INTO mixed VALUES('','''',NULL,-9223372036854775808);
INSERT INTO mixed VALUES('a'',''b)',1.,1e3,999999999999999999);
INSERT INTO mixed VALUES('',0.98999999999999999111,NULL,3);
INSERT INTO mixed VALUES (1, 2, 3, 4), (5, 6, 7, 8);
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
