-- Goes ahead of the other queries. $1 is a schema and $2 a table, or empty for all that listings show.
WITH RECURSIVE rel AS NOT MATERIALIZED (
  SELECT c.oid, n.nspname, c.relname, c.relkind, c.reltuples, c.relpages, c.relnamespace
  FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
  WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f')
    AND CASE WHEN $1::text = ''
          THEN n.nspname !~ '^(pg_|_timescaledb_)' AND n.nspname NOT IN ('information_schema', 'crdb_internal')
          ELSE n.nspname = $1::text END
    AND CASE WHEN $2::text = '' THEN NOT c.relispartition ELSE c.relname = $2::text END
),
lineage (member, ancestor) AS (
  SELECT c.oid, c.oid FROM pg_catalog.pg_class c WHERE c.relispartition AND c.relkind IN ('r', 'p', 'f')
  UNION ALL
  SELECT l.member, i.inhparent FROM lineage l JOIN pg_catalog.pg_inherits i ON i.inhrelid = l.ancestor
),
-- Every partition with its topmost table, and the count of that table's partitions that hold rows.
partitions AS (
  SELECT l.member, c.oid AS root, n.nspname, c.relname,
         pg_catalog.count(NULLIF(m.relkind, 'p')) OVER (PARTITION BY c.oid) AS leaves
  FROM lineage l
  JOIN pg_catalog.pg_class m ON m.oid = l.member
  JOIN pg_catalog.pg_class c ON c.oid = l.ancestor AND NOT c.relispartition
  JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
),
-- Printing an expression locks its table, so after a wait ($3) the query steps around the locked ones.
held AS (
  SELECT relation FROM pg_catalog.pg_locks WHERE $3::bool AND mode = 'AccessExclusiveLock' AND relation IS NOT NULL
),
locked AS (
  SELECT relation FROM held
  UNION
  SELECT r.ev_class
  FROM held h
  JOIN pg_catalog.pg_depend d ON d.refclassid = 'pg_catalog.pg_class'::regclass AND d.refobjid = h.relation
  JOIN pg_catalog.pg_rewrite r ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND r.oid = d.objid
)
