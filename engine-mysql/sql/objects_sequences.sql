SELECT 'sequence', table_schema, table_name, NULL, NULL
FROM information_schema.tables
WHERE {where} AND table_type = 'SEQUENCE'
