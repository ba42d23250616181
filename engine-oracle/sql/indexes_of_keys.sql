-- A key comes from its constraint, because the index behind it may be wider, or not unique.
SELECT k.owner, k.table_name, k.constraint_name, 1, CASE WHEN k.constraint_type = 'P' THEN 1 ELSE 0 END,
  NULL, NULL, c.column_name, NULL, 0, NULL
FROM all_constraints k
JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
WHERE k.constraint_type IN ('P', 'U') AND k.status = 'ENABLED' AND IN_SCOPE(k.owner, k.table_name)
ORDER BY k.constraint_type, k.constraint_name, c.position
