SELECT MAX(partition_method), MAX(partition_expression), MAX(subpartition_method), MAX(subpartition_expression), COUNT(*)
FROM information_schema.partitions
WHERE {where} AND partition_name IS NOT NULL
