SELECT p.partitioning_type || ' (' || (
    SELECT LISTAGG(k.column_name, ', ') WITHIN GROUP (ORDER BY k.column_position)
    FROM all_part_key_columns k
    WHERE k.owner = p.owner AND k.name = p.table_name AND TRIM(k.object_type) = 'TABLE'
  ) || ')',
  -- PARTITION_COUNT is a constant for a table that is partitioned by interval.
  (SELECT COUNT(*) FROM all_tab_partitions t WHERE t.table_owner = p.owner AND t.table_name = p.table_name)
FROM all_part_tables p
WHERE IN_SCOPE(p.owner, p.table_name)
