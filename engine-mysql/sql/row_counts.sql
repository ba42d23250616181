SELECT table_schema, table_name, table_rows
FROM information_schema.tables
WHERE {where} AND table_type IN ('BASE TABLE', 'SYSTEM VERSIONED')
