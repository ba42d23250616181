SELECT SCHEMA_NAME(o.schema_id), o.name, m.definition
FROM sys.objects o
LEFT JOIN sys.sql_modules m ON m.object_id = o.object_id
-- The collation keeps the database's own language from deciding what the capital of a letter is.
WHERE UPPER(o.name COLLATE Latin1_General_100_CI_AS) IN (NAME_LIST()) AND o.is_ms_shipped = 0
  AND o.type IN ('P', 'PC', 'FN', 'IF', 'TF', 'FS', 'FT', 'AF');
