-- The session's recent changes to each table, or to those in $1. A row with no table says that none are counted.
SELECT n.nspname, c.relname, c.inserted, c.updated, c.deleted
FROM (
  SELECT relnamespace, relname, pg_catalog.pg_stat_get_xact_tuples_inserted(oid) AS inserted,
         pg_catalog.pg_stat_get_xact_tuples_updated(oid) AS updated, pg_catalog.pg_stat_get_xact_tuples_deleted(oid) AS deleted
  FROM pg_catalog.pg_class
  WHERE relkind = 'r' AND relpersistence <> 't' AND oid >= '16384' AND {tables}
) c
JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
WHERE c.inserted + c.updated + c.deleted > 0
UNION ALL
SELECT NULL, NULL, 0, 0, 0 WHERE pg_catalog.current_setting('track_counts') = 'off'
