SELECT CONCAT(N'RANGE ', CASE WHEN f.boundary_value_on_right = 1 THEN N'RIGHT' ELSE N'LEFT' END, N' (', c.name, N')'), f.fanout
FROM sys.objects o
JOIN sys.schemas s ON s.schema_id = o.schema_id
JOIN sys.indexes i ON i.object_id = o.object_id AND i.index_id <= 1
JOIN sys.partition_schemes p ON p.data_space_id = i.data_space_id
JOIN sys.partition_functions f ON f.function_id = p.function_id
JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id AND k.partition_ordinal = 1
JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
WHERE IN_SCOPE(s.name, o.name);
