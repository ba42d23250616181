-- The tables that the account may not read in full: whether it may read no column, and which ones it may not.
SELECT rel.oid, NOT (open AND pg_catalog.has_any_column_privilege(rel.oid, 'SELECT')),
       ARRAY(SELECT a.attnum FROM pg_catalog.pg_attribute a
             WHERE a.attrelid = rel.oid AND a.attnum > 0 AND NOT a.attisdropped
               AND NOT (open AND pg_catalog.has_column_privilege(rel.oid, a.attnum, 'SELECT')))
FROM rel, pg_catalog.has_schema_privilege(rel.relnamespace, 'USAGE') open
WHERE NOT (open AND pg_catalog.has_table_privilege(rel.oid, 'SELECT'))
