SELECT k.conname, k.oid, k.contype, k.convalidated, k.coninhcount > 0
FROM pg_catalog.pg_constraint k
WHERE k.conrelid = $1::text::oid
