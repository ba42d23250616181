SELECT rel.oid,
       CASE WHEN NOT ($3 AND rel.oid IN (SELECT relation FROM locked)) THEN pg_catalog.pg_get_partkeydef(rel.oid) END,
       COALESCE(counted.leaves, (SELECT pg_catalog.count(*) FROM pg_catalog.pg_inherits WHERE inhparent = rel.oid))
FROM rel
LEFT JOIN (SELECT DISTINCT root, leaves FROM partitions) counted ON counted.root = rel.oid
WHERE rel.relkind = 'p'
