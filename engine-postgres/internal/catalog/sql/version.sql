-- Any change to a catalog row gives it a newer xmin, or removes it; so the count and the sum of xmin tell.
-- The scan is skipped if no transaction has ended since snapshot $1. A standby's snapshot does not show that.
WITH temporary AS (SELECT oid FROM pg_catalog.pg_class WHERE relpersistence = 't')
SELECT now.snapshot, pg_catalog.current_schemas(false)::text,
  CASE WHEN now.snapshot <> $1::text OR pg_catalog.pg_is_in_recovery() THEN (
    SELECT pg_catalog.concat_ws(':', pg_catalog.count(*), pg_catalog.sum(xmin::text::int8),
      -- Older servers mark an index as valid in place.
      (SELECT pg_catalog.sum(indexrelid::int8) FROM pg_catalog.pg_index WHERE NOT indisvalid),
      -- What the account may read also depends on the roles whose rights it has.
      CASE WHEN NOT (SELECT rolsuper FROM pg_catalog.pg_roles WHERE rolname = current_user) THEN pg_catalog.md5(
        ARRAY(SELECT oid FROM pg_catalog.pg_roles WHERE pg_catalog.pg_has_role(oid, 'USAGE') ORDER BY oid)::text) END)
    FROM (
      SELECT xmin FROM pg_catalog.pg_class WHERE relpersistence <> 't' AND oid >= '16384'
      UNION ALL
      SELECT xmin FROM pg_catalog.pg_attribute WHERE attnum > 0 AND attrelid >= '16384' AND attrelid NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_catalog.pg_namespace WHERE nspname !~ '^pg_'
      UNION ALL SELECT xmin FROM pg_catalog.pg_attrdef WHERE adrelid NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_catalog.pg_index WHERE indrelid NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_catalog.pg_constraint WHERE conrelid NOT IN (TABLE temporary)
      UNION ALL SELECT xmin FROM pg_catalog.pg_type WHERE oid >= '16384' AND typrelid = '0' AND typcategory <> 'A'
      UNION ALL SELECT xmin FROM pg_catalog.pg_description WHERE objoid >= '16384'
      UNION ALL SELECT xmin FROM pg_catalog.pg_proc WHERE oid >= '16384'
      UNION ALL SELECT xmin FROM pg_catalog.pg_rewrite WHERE oid >= '16384'
      UNION ALL SELECT xmin FROM pg_catalog.pg_operator WHERE oid >= '16384'
      UNION ALL SELECT xmin FROM pg_catalog.pg_collation WHERE oid >= '16384'
      UNION ALL SELECT xmin FROM pg_catalog.pg_trigger
      UNION ALL SELECT xmin FROM pg_catalog.pg_policy
      UNION ALL SELECT xmin FROM pg_catalog.pg_enum
      UNION ALL SELECT xmin FROM pg_catalog.pg_inherits
    ) entry
  ) END
FROM (SELECT pg_catalog.txid_current_snapshot()::text AS snapshot) now
