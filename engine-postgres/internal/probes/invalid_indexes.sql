-- Building it again would fail as before, unless the cause is gone. A standby cannot drop anything.
SELECT 'warning',
       format('The index %s on %s is invalid: its build failed or is still going on, and no query can use it.', c.relname, t.relname),
       CASE WHEN pg_is_in_recovery() THEN 'This server is a standby: run diagnose on the primary.'
            ELSE format('Unless it is being built: DROP INDEX CONCURRENTLY %s. If it is needed, %screate it again.', c.oid::regclass,
                        CASE WHEN i.indisunique THEN 'remove any duplicate rows and ' END) END,
       t.relname, NULL
FROM pg_index i
JOIN pg_class c ON c.oid = i.indexrelid
JOIN pg_class t ON t.oid = i.indrelid
WHERE NOT i.indisvalid AND c.relkind = 'i'
ORDER BY c.relname
LIMIT 10
