SELECT i.table_owner, i.table_name,
  -- Indexes and constraints have separate namespaces, and so do the indexes of each owner.
  CASE WHEN i.owner = i.table_owner AND n.constraint_name IS NULL THEN i.index_name ELSE i.owner || '.' || i.index_name END,
  CASE WHEN i.uniqueness = 'UNIQUE' THEN 1 ELSE 0 END, 0,
  CASE WHEN i.index_type LIKE '%BITMAP' THEN 'bitmap' WHEN i.index_type LIKE '%DOMAIN' THEN LOWER(i.ityp_name) END,
  NULL, c.column_name, e.column_expression, CASE WHEN c.descend = 'DESC' THEN 1 ELSE 0 END,
  CASE WHEN c.column_position = 1 THEN TRIM(
    CASE WHEN i.index_type LIKE '%/REV' THEN ' REVERSE' END
    || CASE WHEN i.join_index = 'YES' THEN ' JOIN' END
    || CASE WHEN i.partitioned = 'YES' THEN ' PARTITIONED' END
    || CASE WHEN i.indexing = 'PARTIAL' THEN ' INDEXING PARTIAL' END
    || CASE WHEN i.visibility = 'INVISIBLE' THEN ' INVISIBLE' END
    || CASE WHEN i.status = 'UNUSABLE' THEN ' UNUSABLE' END
  ) END,
  CASE WHEN i.status = 'UNUSABLE' OR i.funcidx_status = 'DISABLED' OR i.domidx_opstatus = 'FAILED' THEN 1 ELSE 0 END
FROM all_indexes i
JOIN all_ind_columns c ON c.index_owner = i.owner AND c.index_name = i.index_name
LEFT JOIN all_constraints n
  ON n.owner = i.table_owner AND n.constraint_name = i.index_name AND n.constraint_type IN ('P', 'U')
LEFT JOIN all_ind_expressions e
  ON e.index_owner = c.index_owner AND e.index_name = c.index_name AND e.column_position = c.column_position
WHERE i.index_type <> 'LOB' AND IN_SCOPE(i.table_owner, i.table_name)
  AND NOT EXISTS (
    SELECT 1
    FROM all_constraints k
    WHERE k.owner = i.table_owner AND k.table_name = i.table_name AND k.index_name = i.index_name AND k.status = 'ENABLED'
  )
ORDER BY i.owner, i.index_name, c.column_position
