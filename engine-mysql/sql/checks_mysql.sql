SELECT owners.table_schema, owners.table_name, c.constraint_name, c.check_clause
FROM (
  SELECT DISTINCT t.table_schema, t.table_name, t.constraint_name
  FROM information_schema.table_constraints t
  WHERE {where} AND t.constraint_type = 'CHECK'
) owners
JOIN information_schema.check_constraints c
  ON c.constraint_schema = owners.table_schema AND c.constraint_name = owners.constraint_name
