SELECT i.indexrelid, i.indexrelid::pg_catalog.regclass, t.relname
FROM pg_catalog.pg_index i JOIN pg_catalog.pg_class t ON t.oid = i.indrelid
WHERE NOT i.indisvalid
ORDER BY i.indexrelid
