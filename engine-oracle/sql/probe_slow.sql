SELECT CASE WHEN q.elapsed_time / q.executions >= 1000000 THEN 'warning' ELSE 'info' END AS severity,
  'A statement took ' || ROUND(q.elapsed_time / 1000) || ' ms in ' || q.executions || ' runs, '
    || ROUND(q.elapsed_time / q.executions / 1000) || ' ms each.' AS summary,
  'Look at its plan with explain.' AS advice, NULL AS table_name, q.sql_text
FROM v$sql q
WHERE q.executions > 0
  AND q.parsing_schema_name IN (SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR NOT SUPPLIED(u.username) OR u.username = USER)
ORDER BY q.elapsed_time DESC
FETCH FIRST 5 ROWS ONLY
