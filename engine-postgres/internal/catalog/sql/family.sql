-- Goes ahead of a query about the table $1. With $2 it is wanted whole, and without only so that another can be made.
WITH RECURSIVE family (oid, depth) AS (
  SELECT $1::oid, 0
  UNION ALL
  SELECT c.oid, f.depth + 1
  FROM family f JOIN pg_inherits i ON i.inhparent = f.oid JOIN pg_class c ON c.oid = i.inhrelid
  WHERE $2::bool AND c.relispartition
),
-- Its own constraints, by the stage of the script in which they are made.
own_constraint AS (
  SELECT k.oid, k.conrelid, k.conname, k.contype, k.conindid,
         CASE WHEN k.contype = 'f' THEN 2 WHEN k.convalidated AND f.depth = 0 THEN 0 ELSE 1 END AS stage
  FROM family f JOIN pg_constraint k ON k.conrelid = f.oid
  WHERE k.contype IN ('c', 'p', 'u', 'x', 'f') AND k.conislocal AND k.conparentid = '0' AND ($2 OR k.contype <> 'f')
),
own_index AS (
  SELECT x.indexrelid, x.indrelid, c.relname, c.relkind
  FROM family f JOIN pg_index x ON x.indrelid = f.oid JOIN pg_class c ON c.oid = x.indexrelid
  WHERE ($2 OR x.indisunique) AND (x.indisvalid OR c.relkind = 'I')
    AND NOT EXISTS (SELECT FROM pg_inherits WHERE inhrelid = x.indexrelid)
    AND NOT EXISTS (SELECT FROM pg_constraint WHERE conrelid = f.oid AND conindid = x.indexrelid AND contype IN ('p', 'u', 'x'))
)
