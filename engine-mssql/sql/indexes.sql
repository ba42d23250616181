SELECT s.name, o.name, i.name, i.is_unique, i.is_primary_key,
  CASE WHEN i.type > 2 THEN LOWER(i.type_desc) END,
  -- The condition may be hidden from an account that can see that there is one.
  CASE WHEN i.has_filter = 1 THEN COALESCE(i.filter_definition, N'(not visible)') END,
  CASE WHEN k.key_ordinal > 0 OR i.type IN (5, 6) THEN c.name END, NULL, k.is_descending_key,
  CASE
    WHEN i.type IN (3, 4) THEN N'ON ' + c.name
    WHEN i.type = 2 AND k.is_included_column = 1 THEN N'INCLUDE ' + c.name
    -- A clustered index holds the table's rows, so no other replaces it.
    WHEN k.key_ordinal = 1 AND i.type = 1 AND i.is_primary_key = 0 THEN N'CLUSTERED'
    WHEN k.key_ordinal = 1 AND i.ignore_dup_key = 1 THEN N'IGNORE_DUP_KEY'
  END,
  i.is_disabled
FROM sys.objects o
JOIN sys.schemas s ON s.schema_id = o.schema_id
JOIN sys.indexes i ON i.object_id = o.object_id
JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
-- XML (3), spatial (4) and columnstore (5, 6) indexes have no key columns.
WHERE (k.key_ordinal > 0 OR k.is_included_column = 1 OR i.type IN (3, 4, 5, 6))
  AND i.type > 0 AND i.is_hypothetical = 0 AND IN_SCOPE(s.name, o.name)
ORDER BY i.object_id, i.index_id, k.is_included_column, k.key_ordinal, k.column_id;
