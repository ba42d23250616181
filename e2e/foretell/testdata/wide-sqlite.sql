CREATE TABLE shops (id INTEGER PRIMARY KEY, name text UNIQUE);
INSERT INTO shops VALUES (1, 'a'), (2, 'A');
CREATE TABLE sales (id INTEGER PRIMARY KEY, shop int REFERENCES shops, qty int, maybe int, note text, own int CHECK (own > 0),
  low int, high int, base int, twice int AS (base * 2), watched int, CHECK (low <= high));
INSERT INTO sales (shop, qty, maybe, note) VALUES (1, 1, NULL, 'x'), (2, 1, 2, 'y');
CREATE INDEX sales_qty ON sales (qty);
CREATE VIEW noted AS SELECT id, note FROM sales;
CREATE TABLE vacant (id int, name text);
CREATE VIEW starred AS SELECT * FROM vacant;
CREATE TRIGGER watch AFTER UPDATE ON sales BEGIN SELECT NEW.watched; END;
CREATE TABLE typed (id int) STRICT;
