-- A table's rows are also reached through its descendants, and through its own and their ancestors.
-- The last two columns tell the descendants and the foreign tables.
, below (root, member) AS (
  SELECT i.inhparent, i.inhrelid FROM rel JOIN pg_catalog.pg_inherits i ON i.inhparent = rel.oid
  UNION
  SELECT b.root, i.inhrelid FROM below b JOIN pg_catalog.pg_inherits i ON i.inhparent = b.member
), above (root, member) AS (
  SELECT kin.root, i.inhparent
  FROM (SELECT oid, oid FROM rel UNION ALL TABLE below) kin (root, member)
  JOIN pg_catalog.pg_inherits i ON i.inhrelid = kin.member
  UNION
  SELECT a.root, i.inhparent FROM above a JOIN pg_catalog.pg_inherits i ON i.inhrelid = a.member
)
SELECT kin.root, n.nspname, c.relname, pg_catalog.bool_or(kin.child), c.relkind = 'f'
FROM (SELECT root, member, true FROM below UNION ALL SELECT root, member, false FROM above) kin (root, member, child)
JOIN pg_catalog.pg_class c ON c.oid = kin.member
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE kin.member <> kin.root
GROUP BY kin.root, n.nspname, c.relname, c.relkind
ORDER BY n.nspname, c.relname
