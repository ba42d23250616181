-- The first row is about the table @p1, and each of the others about a column that has a collation.
SELECT NULL, NULL,
  CONCAT(
    CASE WHEN HAS_PERMS_BY_NAME(@p1, 'OBJECT', 'SELECT') = 1 AND NOT EXISTS (
      SELECT 1 FROM sys.security_predicates p WHERE p.target_object_id = OBJECT_ID(@p1)
    ) AND (HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK') = 1 OR NOT EXISTS (
      SELECT 1 FROM sys.columns c WHERE c.object_id = OBJECT_ID(@p1) AND c.is_masked = 1
    )) THEN N'' ELSE N'SELECT ' END,
    -- It takes ALTER to give an identity column its value.
    CASE WHEN HAS_PERMS_BY_NAME(@p1, 'OBJECT', 'INSERT') = 1 AND (
      HAS_PERMS_BY_NAME(@p1, 'OBJECT', 'ALTER') = 1 OR OBJECTPROPERTY(OBJECT_ID(@p1), 'TableHasIdentity') = 0
    ) THEN N'' ELSE N'INSERT ' END,
    CASE WHEN HAS_PERMS_BY_NAME(@p1, 'OBJECT', 'UPDATE') = 1 THEN N'' ELSE N'UPDATE ' END,
    CASE WHEN HAS_PERMS_BY_NAME(@p1, 'OBJECT', 'DELETE') = 1 THEN N'' ELSE N'DELETE ' END
  ),
  CASE
    WHEN OBJECTPROPERTY(OBJECT_ID(@p1), 'TableIsMemoryOptimized') = 1 THEN N'is memory-optimized, so its rows cannot be locked'
    WHEN EXISTS (SELECT 1 FROM sys.columns c WHERE c.object_id = OBJECT_ID(@p1) AND c.encryption_type IS NOT NULL)
      THEN N'has encrypted columns'
  END,
  -- A foreign key shows only to an account that has some right on the table which holds it.
  CASE
    WHEN OBJECTPROPERTY(OBJECT_ID(@p1), 'TableHasForeignRef') = 0
      OR HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'SELECT') = 1
      OR HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') = 1 THEN 0
    ELSE 1
  END
UNION ALL
SELECT c.name, c.collation_name, NULL, NULL, NULL
FROM sys.columns c
WHERE c.object_id = OBJECT_ID(@p1) AND c.collation_name IS NOT NULL;
