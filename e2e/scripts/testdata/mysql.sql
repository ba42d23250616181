# A schema as a person keeps it; the stock client runs it too.
SET NAMES utf8mb4 COLLATE utf8mb4_general_ci;
SET @old_mode = @@sql_mode, FOREIGN_KEY_CHECKS = 0;
CREATE TABLE log (item int, line varchar(99), FOREIGN KEY (item) REFERENCES items (id));
CREATE TABLE items (id int AUTO_INCREMENT PRIMARY KEY, name varchar(40), picture blob, seen timestamp NULL);
DELIMITER $$
CREATE TRIGGER noted AFTER INSERT ON items FOR EACH ROW
BEGIN
  IF NEW.name IS NOT NULL THEN
    INSERT INTO log VALUES (NEW.id, CONCAT('added$$; ', NEW.name)); -- it is logged
  END IF; /* and no more */
END$$
DROP PROCEDURE IF EXISTS addline; CREATE PROCEDURE addline(s text) BEGIN INSERT INTO log VALUES (NULL, s); END $$
DELIMITER ;
CREATE VIEW named AS SELECT id, name FROM items;
SET time_zone = '-05:00';
INSERT INTO items (name, picture, seen) VALUES ('it\'s; Ünï 😀', x'00ff275c80c3', '2024-02-03 04:05');
SET @added = ROW_COUNT(), @id = LAST_INSERT_ID();
COMMIT;
INSERT INTO log VALUES (LAST_INSERT_ID(), CONCAT(@added, ' of ', @id));
SET sql_mode = CONCAT(@@sql_mode, ',NO_BACKSLASH_ESCAPES');
INSERT INTO items (name) VALUES ('ends in \');
/*!40101 SET sql_mode = @old_mode */;
CREATE TEMPORARY TABLE staged (name text);
INSERT INTO staged VALUES ('a\';');
ALTER TABLE items ADD INDEX (name);
LOCK TABLES items WRITE;
INSERT INTO items (name) SELECT name FROM staged;
UNLOCK TABLES;
SET @sql = 'CALL addline(''prepared'')';
PREPARE p FROM @sql;
EXECUTE p;
DEALLOCATE PREPARE p;
SET autocommit = 1;
START TRANSACTION;
CALL addline('kept');
SAVEPOINT s;
DELETE FROM log;
ROLLBACK TO SAVEPOINT s;
COMMIT;
INSERT INTO log VALUES (NULL, 'before');
BEGIN;
DELETE FROM log;
ROLLBACK;
INSERT INTO log VALUES (NULL, 'no semicolon')
