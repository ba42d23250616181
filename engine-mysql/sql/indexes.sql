SELECT table_schema, table_name, index_name, non_unique, {method}, column_name, {expression}, sub_part, {order}, seq_in_index
FROM information_schema.statistics
WHERE {where}
