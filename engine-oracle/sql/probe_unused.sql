SELECT 'info' AS severity,
  'No use of the index ' || i.index_name || ' on ' || i.table_name || ' has been recorded.' AS summary,
  'Oracle only samples the use of indexes, and leaves out foreign key checks: make it INVISIBLE for a while before dropping it.' AS advice,
  i.table_name, NULL AS statement_text
FROM all_indexes i
WHERE i.uniqueness = 'NONUNIQUE' AND i.generated = 'N' AND i.num_rows >= 1000
  AND i.owner IN (SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR NOT SUPPLIED(u.username))
  AND NOT EXISTS (SELECT 1 FROM dba_index_usage x WHERE x.owner = i.owner AND x.name = i.index_name AND x.total_access_count > 0)
ORDER BY i.leaf_blocks DESC NULLS LAST
FETCH FIRST 10 ROWS ONLY
