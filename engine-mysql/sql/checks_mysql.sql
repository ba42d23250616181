SELECT t.table_schema, t.table_name, c.constraint_name, c.check_clause
FROM information_schema.table_constraints t
STRAIGHT_JOIN information_schema.check_constraints c
  ON c.constraint_schema = t.constraint_schema AND c.constraint_name = t.constraint_name
WHERE {where} AND t.constraint_type = 'CHECK'
