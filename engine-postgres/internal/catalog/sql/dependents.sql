-- What depends on the object $2 of the catalog $1, or on its column $3. A table is also used as a type, and a type in arrays.
WITH subject (class, oid) AS (
  SELECT $1::oid, $2::oid
  UNION ALL
  SELECT t.tableoid, unnest(ARRAY[t.oid, t.typarray]) FROM pg_type t
  WHERE $3::text = '' AND (t.oid = $2 AND t.tableoid = $1 OR t.typrelid = $2 AND $1 = 'pg_class'::regclass)
),
dependent AS (
  SELECT d.classid, d.objid, d.objsubid, d.deptype
  FROM subject s JOIN pg_depend d ON d.refclassid = s.class AND d.refobjid = s.oid
  WHERE d.deptype IN ('n', 'a')
    AND ($3 = '' OR d.refobjsubid = (SELECT attnum FROM pg_attribute WHERE attrelid = $2 AND attname = $3))
),
found (kind, namespace, name, holder, arguments) AS (
  SELECT CASE WHEN r.ev_type <> '1' THEN 'rule' WHEN c.relkind = 'm' THEN 'materialized view' ELSE 'view' END,
         c.relnamespace, CASE WHEN r.ev_type = '1' THEN c.relname ELSE r.rulename END, c.oid, ''
  FROM dependent d JOIN pg_rewrite r ON r.tableoid = d.classid AND r.oid = d.objid JOIN pg_class c ON c.oid = r.ev_class
  UNION
  SELECT CASE k.contype WHEN 'f' THEN 'foreign key' ELSE 'constraint' END, k.connamespace, k.conname, k.conrelid, ''
  FROM dependent d JOIN pg_constraint k ON k.tableoid = d.classid AND k.oid = d.objid
  WHERE k.contype NOT IN ('n', 't') AND k.conparentid = '0'
  UNION
  -- A default depends on its own column too, which is of no interest.
  SELECT 'column', c.relnamespace, a.attname, c.oid, ''
  FROM dependent d
  LEFT JOIN pg_attrdef e ON e.tableoid = d.classid AND e.oid = d.objid AND d.deptype = 'n'
  JOIN pg_class c ON c.oid = COALESCE(e.adrelid, CASE WHEN d.classid = 'pg_class'::regclass THEN d.objid END)
  JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = COALESCE(e.adnum, d.objsubid)
  WHERE NOT c.relispartition
  UNION
  SELECT CASE WHEN x.indrelid IS NOT NULL THEN 'index' WHEN c.relkind = 'S' THEN 'sequence' ELSE 'table' END,
         c.relnamespace, c.relname, COALESCE(x.indrelid, CASE WHEN c.relkind = 'S' THEN $2 ELSE c.oid END), ''
  FROM dependent d JOIN pg_class c ON c.tableoid = d.classid AND c.oid = d.objid AND d.objsubid = 0
  LEFT JOIN pg_index x ON x.indexrelid = c.oid
  WHERE NOT c.relispartition
  UNION
  SELECT 'trigger', c.relnamespace, g.tgname, c.oid, ''
  FROM dependent d JOIN pg_trigger g ON g.tableoid = d.classid AND g.oid = d.objid JOIN pg_class c ON c.oid = g.tgrelid
  WHERE NOT g.tgisinternal AND NOT (c.relispartition AND EXISTS (
    SELECT FROM pg_inherits i JOIN pg_trigger above ON above.tgrelid = i.inhparent
    WHERE i.inhrelid = c.oid AND above.tgname = g.tgname))
  UNION
  SELECT 'policy', c.relnamespace, y.polname, c.oid, ''
  FROM dependent d JOIN pg_policy y ON y.tableoid = d.classid AND y.oid = d.objid JOIN pg_class c ON c.oid = y.polrelid
  UNION
  SELECT CASE p.prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END,
         p.pronamespace, p.proname, 0, pg_get_function_identity_arguments(p.oid)
  FROM dependent d JOIN pg_proc p ON p.tableoid = d.classid AND p.oid = d.objid
  UNION
  SELECT 'type', t.typnamespace, t.typname, 0, ''
  FROM dependent d JOIN pg_type t ON t.tableoid = d.classid AND t.oid = d.objid
  UNION
  SELECT 'statistics', s.stxnamespace, s.stxname, s.stxrelid, ''
  FROM dependent d JOIN pg_statistic_ext s ON s.tableoid = d.classid AND s.oid = d.objid
)
SELECT f.kind, n.nspname, f.name, hn.nspname, h.relname, f.arguments
FROM found f
JOIN pg_namespace n ON n.oid = f.namespace
LEFT JOIN pg_class h ON h.oid = f.holder
LEFT JOIN pg_namespace hn ON hn.oid = h.relnamespace
