-- A statement that has only just begun will most likely be gone by the time that it matters.
SELECT l.pid, pg_catalog.min(a.state), pg_catalog.floor(EXTRACT(epoch FROM pg_catalog.now() - pg_catalog.min(a.xact_start)))
FROM pg_catalog.pg_locks l LEFT JOIN pg_catalog.pg_stat_activity a ON a.pid = l.pid
WHERE l.locktype = 'relation' AND l.granted AND l.pid IS DISTINCT FROM pg_catalog.pg_backend_pid()
  AND l.database = (SELECT oid FROM pg_catalog.pg_database WHERE datname = pg_catalog.current_database())
  AND l.mode = ANY (pg_catalog.string_to_array($2, ' '))
  AND l.relation IN (
    WITH RECURSIVE family (oid) AS (
      SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
      WHERE n.nspname = $1 AND c.relname = $3
      UNION SELECT i.inhrelid FROM family f JOIN pg_catalog.pg_inherits i ON i.inhparent = f.oid)
    SELECT oid FROM family)
  AND (a.state = 'active' AND a.xact_start > pg_catalog.now() - interval '1 second') IS NOT TRUE
GROUP BY l.pid
