SELECT s.name, o.name, c.name,
  y.name + CASE
    WHEN y.name IN (N'char', N'varchar', N'nchar', N'nvarchar', N'binary', N'varbinary') THEN
      CASE
        WHEN c.max_length = -1 THEN N'(max)'
        -- max_length counts bytes.
        WHEN y.name IN (N'nchar', N'nvarchar') THEN CONCAT(N'(', c.max_length / 2, N')')
        ELSE CONCAT(N'(', c.max_length, N')')
      END
    WHEN y.name IN (N'decimal', N'numeric') THEN CONCAT(N'(', c.precision, N',', c.scale, N')')
    WHEN y.name IN (N'time', N'datetime2', N'datetimeoffset') THEN CONCAT(N'(', c.scale, N')')
    ELSE N''
  END + CASE
    -- The name of an alias type follows its base type, as a comment.
    WHEN TYPE_NAME(c.user_type_id) <> y.name THEN N' /* ' + TYPE_NAME(c.user_type_id) + N' */'
    ELSE N''
  END,
  c.is_nullable,
  COALESCE(k.definition COLLATE DATABASE_DEFAULT, d.definition COLLATE DATABASE_DEFAULT),
  CASE
    -- SELECT * leaves these out: the hidden columns of a period or a ledger, and a graph table's internal ones.
    WHEN c.is_hidden = 1 AND c.generated_always_type > 0 THEN N'generated, invisible'
    WHEN c.is_hidden = 1 THEN N'invisible'
    WHEN c.is_identity = 1 THEN N'auto_increment'
    WHEN k.is_persisted = 1 THEN N'generated stored'
    WHEN c.is_computed = 1 THEN N'generated virtual'
    -- It shows the values of every sparse column, so a mask on one must cover it too.
    WHEN c.is_column_set = 1 THEN N'generated column set'
    WHEN c.generated_always_type > 0 OR y.name = N'timestamp' THEN N'generated'
  END,
  CAST(e.value AS nvarchar(4000)),
  CASE
    WHEN HAS_PERMS_BY_NAME(y.object_name, 'OBJECT', 'SELECT') = 1 THEN 0
    WHEN HAS_PERMS_BY_NAME(y.object_name, 'OBJECT', 'SELECT', c.name, 'COLUMN') = 0 THEN 1
  END
FROM sys.all_objects o
JOIN sys.schemas s ON s.schema_id = o.schema_id
JOIN sys.all_columns c ON c.object_id = o.object_id
-- The CLR types share the system type 240, and the types of later releases borrow an older one.
CROSS APPLY (
  SELECT COALESCE(
      CASE WHEN c.user_type_id >= 256 AND c.system_type_id <> 240 THEN TYPE_NAME(c.system_type_id) END,
      TYPE_NAME(c.user_type_id), N'user-defined'
    ) AS name,
    QUOTENAME(s.name) + N'.' + QUOTENAME(o.name) AS object_name
) y
LEFT JOIN sys.computed_columns k ON k.object_id = c.object_id AND k.column_id = c.column_id
LEFT JOIN sys.default_constraints d ON d.object_id = c.default_object_id
LEFT JOIN sys.extended_properties e
  ON e.class = 1 AND e.major_id = c.object_id AND e.minor_id = c.column_id AND e.name = N'MS_Description'
WHERE o.type IN ('U', 'V', 'ET') AND IN_SCOPE(s.name, o.name)
ORDER BY c.object_id, c.column_id;
