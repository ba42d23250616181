SELECT s.name, o.name,
  CASE
    WHEN o.type = 'V' THEN N'view'
    WHEN t.is_external = 1 THEN N'foreign table'
    WHEN EXISTS (SELECT 1 FROM sys.partitions p WHERE p.object_id = o.object_id AND p.partition_number > 1)
      THEN N'partitioned table'
  END,
  CAST(e.value AS nvarchar(4000)),
  CASE
    WHEN HAS_PERMS_BY_NAME(QUOTENAME(s.name) + N'.' + QUOTENAME(o.name), 'OBJECT', 'SELECT') = 1 THEN 0
    WHEN NOT EXISTS (
      SELECT 1
      FROM sys.all_columns c
      WHERE c.object_id = o.object_id AND HAS_PERMS_BY_NAME(
        QUOTENAME(s.name) + N'.' + QUOTENAME(o.name), 'OBJECT', 'SELECT', c.name, 'COLUMN'
      ) = 1
    ) THEN 1
  END,
  CASE WHEN EXISTS (
    SELECT 1 FROM sys.security_predicates r JOIN sys.security_policies y ON y.object_id = r.object_id
    WHERE r.target_object_id = o.object_id AND y.is_enabled = 1
  ) THEN 1 END
FROM sys.all_objects o
JOIN sys.schemas s ON s.schema_id = o.schema_id
LEFT JOIN sys.tables t ON t.object_id = o.object_id
LEFT JOIN sys.extended_properties e
  ON e.class = 1 AND e.major_id = o.object_id AND e.minor_id = 0 AND e.name = N'MS_Description'
WHERE o.type IN ('U', 'V', 'ET') AND (o.is_ms_shipped = 0 OR @p1 IS NOT NULL) AND IN_SCOPE(s.name, o.name);
