SELECT o.owner, o.object_name,
  CASE
    WHEN o.object_type = 'VIEW' THEN 'view'
    WHEN m.mview_name IS NOT NULL THEN 'materialized view'
    WHEN x.table_name IS NOT NULL THEN 'foreign table'
    WHEN t.partitioned = 'YES' THEN 'partitioned table'
  END,
  -- Oracle gives every materialized view a comment of its own.
  CASE WHEN m.comments NOT LIKE 'snapshot table for snapshot %' THEN m.comments ELSE c.comments END,
  -- A table is known to be unreadable when other grants are what show it.
  CASE WHEN g.table_name IS NOT NULL AND o.owner <> USER AND NOT EXISTS (
    SELECT 1 FROM session_privs WHERE privilege IN ('SELECT ANY TABLE', 'READ ANY TABLE', 'SELECT ANY DICTIONARY')
  ) THEN 1 END,
  NVL2(y.object_name, 1, NULL)
FROM all_objects o
LEFT JOIN (
  SELECT DISTINCT r.object_owner, r.object_name FROM all_policies r WHERE r."ENABLE" = 'YES' AND IN_SCOPE(r.object_owner, r.object_name)
) y ON y.object_owner = o.owner AND y.object_name = o.object_name
LEFT JOIN all_tables t ON t.owner = o.owner AND t.table_name = o.object_name
LEFT JOIN all_external_tables x ON x.owner = o.owner AND x.table_name = o.object_name
LEFT JOIN all_tab_comments c ON c.owner = o.owner AND c.table_name = o.object_name
LEFT JOIN all_mview_comments m ON m.owner = o.owner AND m.mview_name = o.object_name
LEFT JOIN (
  SELECT p.table_schema, p.table_name
  FROM all_tab_privs p
  WHERE IN_SCOPE(p.table_schema, p.table_name)
  GROUP BY p.table_schema, p.table_name
  HAVING COUNT(CASE WHEN p.privilege IN ('SELECT', 'READ') THEN 1 END) = 0
) g ON g.table_schema = o.owner AND g.table_name = o.object_name
-- A materialized view is here as the table that holds its rows.
WHERE o.object_type IN ('TABLE', 'VIEW') AND o.secondary = 'N' AND o.object_name NOT LIKE 'BIN$%'
  AND NVL(t.nested, 'NO') = 'NO' AND t.iot_name IS NULL
  AND (o.oracle_maintained = 'N' OR :1 IS NOT NULL OR NOT SUPPLIED(o.owner)) AND IN_SCOPE(o.owner, o.object_name)
