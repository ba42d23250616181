-- A row with no name says that the table is partitioned.
SELECT column_name, character_set_name, collation_name
FROM information_schema.columns
WHERE table_schema = {schema} AND table_name = {table} AND character_set_name IS NOT NULL
UNION ALL
SELECT '', NULL, NULL
FROM information_schema.tables
WHERE table_schema = {schema} AND table_name = {table} AND create_options LIKE '%partitioned%'
