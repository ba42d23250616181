SELECT t.owner, t.table_name, t.num_rows FROM all_tables t
WHERE t.num_rows IS NOT NULL AND IN_SCOPE(t.owner, t.table_name)
