-- A table, a view or an index. For an index, the statement that makes it and its table follow.
SELECT c.tableoid, c.oid,
       COALESCE((SELECT format('ALTER TABLE %s ADD CONSTRAINT %I %s', conrelid::regclass, conname, pg_get_constraintdef(oid))
                 FROM pg_constraint WHERE conindid = c.oid AND contype IN ('p', 'u', 'x')),
                replace(pg_get_indexdef(x.indexrelid), ' ON ONLY ' || x.indrelid::regclass::text, ' ON ' || x.indrelid::regclass::text)) || ';'
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_index x ON x.indexrelid = c.oid
WHERE n.nspname = $1::text AND c.relname = $2::text
