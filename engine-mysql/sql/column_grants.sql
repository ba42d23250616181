SELECT 1
FROM DUAL
WHERE COALESCE(CURRENT_ROLE(), 'NONE') <> 'NONE'
   OR EXISTS (SELECT 1 FROM information_schema.column_privileges WHERE {where})
