-- The statements that make a table or a view, but for its triggers, rules and policies.
, member AS (
  SELECT c.*, c.oid AS id, f.depth, c.oid::regclass::text AS label, n.nspname,
         CASE c.relkind WHEN 'v' THEN 'VIEW' WHEN 'm' THEN 'MATERIALIZED VIEW' WHEN 'f' THEN 'FOREIGN TABLE' ELSE 'TABLE' END AS word,
         (SELECT string_agg(inhparent::regclass::text, ', ' ORDER BY inhseqno) FROM pg_inherits WHERE inhrelid = c.oid) AS parents,
         (SELECT ' WITH (' || string_agg(format('%s%s=%L', prefix, option_name, option_value), ', ') || ')'
          FROM (SELECT '', c.reloptions UNION ALL SELECT 'toast.', reloptions FROM pg_class WHERE oid = c.reltoastrelid) o (prefix, list),
               pg_options_to_table(o.list)) AS options
  FROM family f JOIN pg_class c ON c.oid = f.oid JOIN pg_namespace n ON n.oid = c.relnamespace
),
field AS (
  SELECT a.*, m.label, m.word, t.typstorage, pg_get_expr(d.adbin, d.adrelid) AS expression,
         -- Whether it stands in CREATE TABLE. The others come from a parent, a type or a query.
         a.attislocal AND m.depth = 0 AND m.reloftype = 0 AND m.relkind NOT IN ('v', 'm') OR m.relispartition AND m.depth = 0 AS listed,
         a.attgenerated::text AS generated, a.attidentity::text AS identity,
         (SELECT format(' COLLATE %s.%I', collnamespace::regnamespace, collname) FROM pg_collation
          WHERE oid = a.attcollation AND oid <> t.typcollation) AS collated,
         COALESCE(above.not_null, false) AS parent_not_null, above.expression AS parent_expression
  FROM member m
  JOIN pg_attribute a ON a.attrelid = m.id AND a.attnum > 0 AND NOT a.attisdropped
  JOIN pg_type t ON t.oid = a.atttypid
  LEFT JOIN pg_attrdef d ON d.adrelid = a.attrelid AND d.adnum = a.attnum
  CROSS JOIN LATERAL (
    SELECT bool_or(b.attnotnull) AS not_null, min(pg_get_expr(e.adbin, e.adrelid)) AS expression
    FROM pg_inherits i JOIN pg_attribute b ON b.attrelid = i.inhparent AND b.attname = a.attname
    LEFT JOIN pg_attrdef e ON e.adrelid = b.attrelid AND e.adnum = b.attnum
    WHERE i.inhrelid = m.id) above
),
owned AS (
  SELECT d.refobjid, d.refobjsubid, d.deptype, s.*
  FROM pg_depend d JOIN pg_sequence s ON s.seqrelid = d.objid
  WHERE d.classid = 'pg_class'::regclass AND d.refclassid = d.classid AND d.refobjid IN (SELECT id FROM member)
),
line (holder, place, name, text) AS (
  SELECT f.attrelid, f.attnum::int, f.attname, concat(quote_ident(f.attname), ' ', format_type(f.atttypid, f.atttypmod),
    (SELECT ' OPTIONS (' || string_agg(format('%I %L', option_name, option_value), ', ') || ')' FROM pg_options_to_table(f.attfdwoptions)),
    f.collated,
    CASE f.generated WHEN '' THEN ' DEFAULT ' || f.expression
      ELSE format(' GENERATED ALWAYS AS (%s) %s', f.expression, CASE f.generated WHEN 's' THEN 'STORED' ELSE 'VIRTUAL' END) END,
    (SELECT format(' GENERATED %s AS IDENTITY (SEQUENCE NAME %s START %s INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s%s)',
       CASE f.identity WHEN 'a' THEN 'ALWAYS' ELSE 'BY DEFAULT' END, s.seqrelid::regclass,
       s.seqstart, s.seqincrement, s.seqmin, s.seqmax, s.seqcache, CASE WHEN s.seqcycle THEN ' CYCLE' END)
     FROM owned s WHERE s.refobjid = f.attrelid AND s.refobjsubid = f.attnum AND s.deptype = 'i'),
    (SELECT format(' CONSTRAINT %I', conname) FROM pg_constraint, pg_class c
     WHERE c.oid = f.attrelid AND conrelid = c.oid AND contype = 'n' AND conislocal AND conkey = ARRAY[f.attnum]
       AND conname <> concat(c.relname, '_', f.attname, '_not_null')),
    CASE WHEN f.attnotnull THEN ' NOT NULL' END)
  FROM field f WHERE f.listed
  UNION ALL
  SELECT conrelid, 10000, conname, format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid))
  FROM own_constraint WHERE stage = 0
),
piece (stage, step, holder, kind, name, text) AS (
  SELECT 0, 0, m.id, CASE WHEN m.depth > 0 THEN 'partition' ELSE lower(m.word) END, m.relname, concat(
    'CREATE ', CASE WHEN m.relpersistence = 'u' THEN 'UNLOGGED ' WHEN m.relkind = 'v' AND NOT $2 THEN 'OR REPLACE ' END,
    m.word, CASE WHEN m.relkind <> 'v' AND NOT $2 THEN ' IF NOT EXISTS' END, ' ', m.label,
    CASE WHEN m.depth > 0 THEN format(' PARTITION OF %s %s', m.parents, pg_get_expr(m.relpartbound, m.id))
    WHEN m.relkind NOT IN ('v', 'm') THEN concat(' OF ' || NULLIF(m.reloftype, 0)::regtype::text,
      COALESCE((SELECT E' (\n  ' || string_agg(text, E',\n  ' ORDER BY place, name) || E'\n)' FROM line WHERE holder = m.id),
               CASE WHEN m.reloftype = 0 THEN ' ()' END),
      CASE WHEN NOT m.relispartition THEN ' INHERITS (' || m.parents || ')' END) END,
    CASE WHEN m.relkind = 'p' THEN ' PARTITION BY ' || pg_get_partkeydef(m.id) END,
    (SELECT ' USING ' || quote_ident(amname) FROM pg_am WHERE oid = m.relam AND amname <> 'heap'),
    m.options,
    (SELECT concat(' SERVER ', quote_ident(s.srvname), (
       SELECT ' OPTIONS (' || string_agg(format('%I %L', option_name, option_value), ', ') || ')' FROM pg_options_to_table(t.ftoptions)))
     FROM pg_foreign_table t JOIN pg_foreign_server s ON s.oid = t.ftserver WHERE t.ftrelid = m.id),
    CASE WHEN m.relkind IN ('v', 'm') THEN E' AS\n' || rtrim(pg_get_viewdef(m.id), ';') END,
    CASE WHEN NOT m.relispopulated THEN ' WITH NO DATA' END)
  FROM member m
  UNION ALL
  SELECT 0, 1, f.attrelid, 'column', f.attname, format('ALTER %s %s%s ALTER COLUMN %I %s',
    f.word, CASE WHEN f.word = 'TABLE' THEN 'ONLY ' END, f.label, f.attname, change)
  FROM field f, unnest(ARRAY[
    CASE WHEN f.generated <> '' THEN NULL
         WHEN f.expression IS NULL AND f.parent_expression IS NOT NULL THEN 'DROP DEFAULT'
         WHEN NOT f.listed AND f.expression IS DISTINCT FROM f.parent_expression THEN 'SET DEFAULT ' || f.expression END,
    CASE WHEN NOT f.listed AND f.attnotnull AND NOT f.parent_not_null THEN 'SET NOT NULL' END,
    CASE WHEN $2 AND f.attstattarget >= 0 THEN 'SET STATISTICS ' || f.attstattarget END,
    CASE WHEN $2 AND f.attstorage <> f.typstorage AND f.word <> 'VIEW' THEN 'SET STORAGE '
      || CASE f.attstorage WHEN 'p' THEN 'PLAIN' WHEN 'e' THEN 'EXTERNAL' WHEN 'm' THEN 'MAIN' ELSE 'EXTENDED' END END,
    CASE WHEN $2 THEN 'SET COMPRESSION ' || CASE to_jsonb(f) ->> 'attcompression' WHEN 'p' THEN 'pglz' WHEN 'l' THEN 'lz4' END END,
    CASE WHEN $2 THEN 'SET (' || array_to_string(f.attoptions, ', ') || ')' END]) change
  WHERE change IS NOT NULL
  UNION ALL
  SELECT 1, 0, f.attrelid, 'column', f.attname, format('ALTER SEQUENCE %s OWNED BY %s.%I', s.seqrelid::regclass, f.label, f.attname)
  FROM owned s JOIN field f ON f.attrelid = s.refobjid AND f.attnum = s.refobjsubid
  WHERE s.deptype = 'a' AND $2
  UNION ALL
  SELECT k.stage, 1, k.conrelid, CASE k.contype WHEN 'f' THEN 'foreign key' ELSE 'constraint' END, k.conname,
         format('ALTER TABLE %s ADD CONSTRAINT %I %s', k.conrelid::regclass, k.conname, pg_get_constraintdef(k.oid))
  FROM own_constraint k WHERE k.stage > 0 AND $2
  UNION ALL
  -- Without ONLY, an index on a partitioned table is made on its partitions too.
  SELECT 1, 2, x.indrelid, 'index', x.relname, regexp_replace(
    replace(pg_get_indexdef(x.indexrelid), ' ON ONLY ' || x.indrelid::regclass::text, ' ON ' || x.indrelid::regclass::text),
    '^CREATE UNIQUE INDEX ', CASE WHEN $2 THEN '\&' ELSE '\&IF NOT EXISTS ' END)
  FROM own_index x
  UNION ALL
  SELECT 1, 3, k.conrelid, 'index', k.conname, format('ALTER INDEX %s SET (%s)', c.oid::regclass, array_to_string(c.reloptions, ', '))
  FROM own_constraint k JOIN pg_class c ON c.oid = k.conindid
  WHERE $2 AND k.contype IN ('p', 'u') AND c.reloptions IS NOT NULL
  UNION ALL
  SELECT 1, 3, s.stxrelid, 'statistics', s.stxname, pg_get_statisticsobjdef(s.oid)
  FROM pg_statistic_ext s WHERE $2 AND s.stxrelid IN (SELECT id FROM member)
  UNION ALL
  SELECT 1, 4, m.id, 'table', m.relname, format('ALTER TABLE %s %s', m.label, change)
  FROM member m, unnest(ARRAY[
    CASE WHEN m.relrowsecurity THEN 'ENABLE ROW LEVEL SECURITY' END,
    CASE WHEN m.relforcerowsecurity THEN 'FORCE ROW LEVEL SECURITY' END,
    CASE WHEN m.relkind IN ('r', 'p') THEN 'REPLICA IDENTITY ' || CASE m.relreplident WHEN 'f' THEN 'FULL' WHEN 'n' THEN 'NOTHING' ELSE (
      SELECT format('USING INDEX %I', c.relname) FROM pg_index x JOIN pg_class c ON c.oid = x.indexrelid
      WHERE x.indrelid = m.id AND x.indisreplident) END END,
    (SELECT format('CLUSTER ON %I', c.relname) FROM pg_index x JOIN pg_class c ON c.oid = x.indexrelid
     WHERE x.indrelid = m.id AND x.indisclustered)]) change
  WHERE $2 AND change IS NOT NULL
  UNION ALL
  SELECT o.stage, 5, o.holder, 'comment', o.name, format('COMMENT ON %s IS %L', o.subject, d.description)
  FROM (
    SELECT 1, id, relname, 'pg_class'::regclass, id, 0, word || ' ' || label FROM member
    UNION ALL SELECT 1, attrelid, attname, 'pg_class', attrelid, attnum, format('COLUMN %s.%I', label, attname) FROM field
    UNION ALL SELECT 1, indrelid, relname, 'pg_class', indexrelid, 0, 'INDEX ' || indexrelid::regclass::text FROM own_index
    UNION ALL SELECT greatest(stage, 1), conrelid, conname, 'pg_constraint', oid, 0,
                     format('CONSTRAINT %I ON %s', conname, conrelid::regclass) FROM own_constraint
  ) o (stage, holder, name, class, oid, position, subject)
  JOIN pg_description d ON d.classoid = o.class AND d.objoid = o.oid AND d.objsubid = o.position
  WHERE $2
)
SELECT p.kind, m.nspname, p.name, root.nspname, root.relname, '', p.text || ';', p.stage, m.id
FROM piece p JOIN member m ON m.id = p.holder JOIN member root ON root.depth = 0
ORDER BY p.stage, CASE WHEN p.stage = 0 THEN m.depth END, p.step, m.depth, m.label, p.name
