SELECT DISTINCT BINARY from_schema, BINARY from_table
FROM (
  SELECT REPLACE(CONVERT(CONVERT(BINARY SUBSTRING_INDEX(for_name, '/', 1) USING filename) USING utf8mb4), x'00', '') from_schema,
         REPLACE(CONVERT(CONVERT(BINARY SUBSTRING_INDEX(for_name, '/', -1) USING filename) USING utf8mb4), x'00', '') from_table,
         REPLACE(CONVERT(CONVERT(BINARY SUBSTRING_INDEX(ref_name, '/', 1) USING filename) USING utf8mb4), x'00', '') to_schema,
         REPLACE(CONVERT(CONVERT(BINARY SUBSTRING_INDEX(ref_name, '/', -1) USING filename) USING utf8mb4), x'00', '') to_table
  FROM information_schema.innodb_sys_foreign
) decoded
WHERE {to}
