SELECT table_schema, table_name
FROM information_schema.tables
WHERE table_schema NOT IN ({system}) AND UPPER(engine) = 'MRG_MYISAM'
