-- A table's date moves with its columns and indexes. Its triggers and constraints are objects with dates of their own.
SELECT o.object_id, CONVERT(varchar(30), o.modify_date, 126)
FROM sys.objects o
WHERE o.object_id = OBJECT_ID(@p1) OR o.parent_object_id = OBJECT_ID(@p1)
UNION ALL
SELECT k.object_id, CONVERT(varchar(30), k.modify_date, 126)
FROM sys.foreign_keys k
WHERE k.referenced_object_id = OBJECT_ID(@p1)
ORDER BY 1;
