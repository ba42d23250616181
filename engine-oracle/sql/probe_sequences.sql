SELECT CASE WHEN f.used >= 0.9 THEN 'critical' ELSE 'warning' END AS severity,
  'The sequence ' || f.sequence_name || ' has used ' || FLOOR(100 * f.used) || '% of its values.' AS summary,
  'Raise its limit, and widen the column that it fills, before inserts start to fail.' AS advice,
  f.table_name, NULL AS statement_text
FROM (
  -- An identity column's own sequence runs far past what the column can hold.
  SELECT q.sequence_name, i.table_name,
    CASE WHEN q.increment_by > 0
      THEN (q.last_number - q.min_value) / NULLIF(LEAST(q.max_value, POWER(10, NVL(c.data_precision, 38))) - q.min_value, 0)
      ELSE (q.max_value - q.last_number) / NULLIF(q.max_value - q.min_value, 0)
    END AS used
  FROM all_sequences q
  LEFT JOIN all_tab_identity_cols i ON i.owner = q.sequence_owner AND i.sequence_name = q.sequence_name
  LEFT JOIN all_tab_cols c ON c.owner = i.owner AND c.table_name = i.table_name AND c.column_name = i.column_name
  WHERE q.cycle_flag = 'N' AND q.session_flag = 'N'
    AND q.sequence_owner IN (SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR NOT SUPPLIED(u.username))
) f
WHERE f.used >= 0.75
ORDER BY f.used DESC
FETCH FIRST 10 ROWS ONLY
