SELECT 'warning' AS severity, 'The statistics of the table ' || t.table_name || ' are stale.' AS summary,
  'Gather them with DBMS_STATS.GATHER_TABLE_STATS.' AS advice, t.table_name, NULL AS statement_text
FROM all_tab_statistics t
WHERE t.object_type = 'TABLE' AND t.stale_stats = 'YES'
  AND t.owner IN (SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR NOT SUPPLIED(u.username))
ORDER BY t.num_rows DESC NULLS LAST
FETCH FIRST 10 ROWS ONLY
