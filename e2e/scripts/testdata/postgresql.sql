-- A schema as a person keeps it; psql runs it too.
\set ON_ERROR_STOP on
CREATE SCHEMA shop;
SET search_path = shop;
CREATE TYPE mood AS ENUM ('calm');
BEGIN;
CREATE TABLE items (id serial PRIMARY KEY, name text, picture bytea, mood mood, seen timestamptz);
CREATE TABLE log (line text);
COMMIT;
ALTER TYPE mood ADD VALUE 'glad';
CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $body$
BEGIN
  INSERT INTO shop.log VALUES ('added; ' || NEW.name); -- it's logged
  RETURN NEW;
END $body$;
CREATE TRIGGER noted AFTER INSERT ON items FOR EACH ROW EXECUTE FUNCTION note();
CREATE FUNCTION twice(n int) RETURNS int LANGUAGE sql BEGIN ATOMIC SELECT CASE WHEN n > 0 THEN 2 * n END; END;
CREATE RULE kept AS ON DELETE TO items DO ALSO (INSERT INTO log VALUES ('a'); INSERT INTO log VALUES ('b'));
SET TIME ZONE 'America/Lima';
INSERT INTO items (name, picture, mood, seen) VALUES (E'two\r\nlines;\\.', '\x00ff27', 'glad', '2024-02-03 04:05');
SET standard_conforming_strings = off;
SET escape_string_warning = off;
INSERT INTO items (name) VALUES ('it\'s; Ünï 😀');
RESET standard_conforming_strings;
CREATE TEMP TABLE staged (name text);
COPY staged FROM stdin WITH (FORMAT csv);
"a, ';"
b\
\.
CREATE INDEX CONCURRENTLY ON items (name);
CREATE PROCEDURE move() LANGUAGE plpgsql AS $$ BEGIN INSERT INTO items (name) TABLE staged; COMMIT; END $$;
CALL move();
DO $$ BEGIN INSERT INTO log VALUES ('done'); COMMIT; END $$;
PREPARE add (text) AS INSERT INTO log VALUES ($1);
EXECUTE add('prepared');
BEGIN ISOLATION LEVEL REPEATABLE READ;
INSERT INTO log VALUES (current_setting('transaction_isolation'));
SAVEPOINT s;
DELETE FROM log;
ROLLBACK TO s;
END;
INSERT INTO log VALUES ('before');
BEGIN;
DELETE FROM items;
ROLLBACK;
INSERT INTO log VALUES ('no semicolon')
