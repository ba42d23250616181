SELECT k.table_schema, k.table_name, k.constraint_name, k.column_name,
       k.referenced_table_schema, k.referenced_table_name, k.referenced_column_name, k.ordinal_position
FROM information_schema.referential_constraints r
STRAIGHT_JOIN information_schema.key_column_usage k
  ON k.table_schema = r.constraint_schema AND k.table_name = r.table_name AND k.constraint_name = r.constraint_name
WHERE {to} AND NOT ({from}) AND k.referenced_table_name IS NOT NULL AND k.table_schema NOT IN ({system})
