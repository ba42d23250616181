-- An index that enforces a constraint, or serves a foreign key, is of use even if it is never scanned.
-- A standby counts only its own scans, and not those of the primary.
SELECT CASE WHEN bytes >= 10485760 THEN 'warning' ELSE 'info' END,
       format('The index %s on %s (%s) is unused: it has had no scan since statistics were last reset.',
              s.indexrelname, s.relname, pg_size_pretty(bytes)),
       format('If no replica or rare job needs it: DROP INDEX CONCURRENTLY %I.%I', s.schemaname, s.indexrelname),
       s.relname, NULL
FROM pg_stat_user_indexes s
JOIN pg_index i ON i.indexrelid = s.indexrelid
JOIN pg_class c ON c.oid = s.indexrelid,
LATERAL (SELECT c.relpages * current_setting('block_size')::int8) size (bytes)
WHERE s.idx_scan = 0 AND i.indisvalid AND NOT i.indisunique AND NOT i.indisexclusion AND NOT c.relispartition
  AND c.relpersistence <> 't' AND NOT pg_is_in_recovery()
  AND NOT EXISTS (SELECT FROM pg_constraint k WHERE k.contype = 'f' AND k.conrelid = i.indrelid AND i.indkey[0] = ANY (k.conkey))
ORDER BY bytes DESC, s.indexrelname
LIMIT 10
