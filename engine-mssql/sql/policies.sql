SELECT y.name, COALESCE(p.operation_desc, N'ALL'),
  CASE WHEN p.predicate_type = 0 THEN p.predicate_definition END,
  CASE WHEN p.predicate_type = 1 THEN p.predicate_definition END
FROM sys.security_predicates p
JOIN sys.security_policies y ON y.object_id = p.object_id
JOIN sys.objects o ON o.object_id = p.target_object_id
JOIN sys.schemas s ON s.schema_id = o.schema_id
WHERE y.is_enabled = 1 AND IN_SCOPE(s.name, o.name)
ORDER BY y.name, p.security_predicate_id;
