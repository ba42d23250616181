-- What must be there before the object $1 of the catalog $3, by the stage of its script that needs it.
, part (stage, class, oid) AS (
  SELECT 0, $3::oid, oid FROM family
  UNION ALL SELECT 0, 'pg_class'::regclass, t.typrelid FROM pg_type t JOIN pg_class c ON c.oid = t.typrelid
            WHERE t.oid = $1 AND c.relkind = 'c'
  UNION ALL SELECT 0, tableoid, oid FROM pg_constraint WHERE contypid = $1
  UNION ALL SELECT 0, tableoid, oid FROM pg_attrdef WHERE adrelid IN (SELECT oid FROM family)
  UNION ALL SELECT stage, 'pg_constraint'::regclass, oid FROM own_constraint
  UNION ALL SELECT stage, 'pg_class'::regclass, conindid FROM own_constraint WHERE contype IN ('p', 'u', 'x')
  UNION ALL SELECT 1, 'pg_class'::regclass, indexrelid FROM own_index
  UNION ALL SELECT 1, tableoid, oid FROM pg_trigger WHERE $2 AND NOT tgisinternal AND tgrelid IN (SELECT oid FROM family)
  UNION ALL SELECT 1, tableoid, oid FROM pg_policy WHERE $2 AND polrelid IN (SELECT oid FROM family)
  UNION ALL SELECT CASE ev_type WHEN '1' THEN 0 ELSE 1 END, tableoid, oid FROM pg_rewrite
            WHERE ($2 OR ev_type = '1') AND ev_class IN (SELECT oid FROM family)
),
direct (stage, class, oid) AS (
  SELECT p.stage, d.refclassid, d.refobjid
  -- OFFSET keeps the planner to the index, whatever the statistics of the catalog say.
  FROM part p, LATERAL (SELECT * FROM pg_depend WHERE classid = p.class AND objid = p.oid OFFSET 0) d
  -- A sequence does not need the column that owns it.
  WHERE d.refobjid >= 16384 AND (d.deptype = 'n' OR d.deptype = 'i' AND d.classid = 'pg_type'::regclass)
  UNION
  SELECT 0, 'pg_class'::regclass, objid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
  WHERE $2 AND classid = 'pg_class'::regclass AND deptype = 'a' AND refobjid IN (SELECT oid FROM family)
)
SELECT min(n.stage), COALESCE(e.refclassid, n.class), COALESCE(e.refobjid, n.oid), COALESCE(c.relkind <> 'S', false), s.nspname,
       'CREATE SCHEMA IF NOT EXISTS ' || quote_ident(s.nspname) || ';'
FROM direct n
LEFT JOIN pg_depend e ON e.classid = n.class AND e.objid = n.oid AND e.deptype = 'e'
LEFT JOIN pg_class c ON c.tableoid = n.class AND c.oid = n.oid AND e.objid IS NULL
LEFT JOIN pg_namespace s ON s.tableoid = n.class AND s.oid = n.oid AND e.objid IS NULL
WHERE (c.oid IS NULL OR c.relkind NOT IN ('i', 'I', 'c') AND c.oid NOT IN (SELECT oid FROM family))
  AND s.nspname IS DISTINCT FROM 'public'
GROUP BY 2, 3, 4, 5
ORDER BY 1, 5, 3
