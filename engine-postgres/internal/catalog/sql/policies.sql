-- A table with row security and no policy has one row without a name.
SELECT rel.oid, c.relrowsecurity, pg_catalog.row_security_active(rel.oid), y.polname,
       CASE y.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' ELSE 'ALL' END,
       ARRAY(SELECT rolname FROM pg_catalog.pg_roles WHERE oid = ANY (y.polroles) ORDER BY rolname),
       CASE WHEN NOT $3 THEN pg_catalog.pg_get_expr(y.polqual, y.polrelid, true)
            WHEN y.polqual IS NOT NULL THEN '(not shown: another session has locked a table)' END,
       CASE WHEN NOT $3 THEN pg_catalog.pg_get_expr(y.polwithcheck, y.polrelid, true)
            WHEN y.polwithcheck IS NOT NULL THEN '(not shown: another session has locked a table)' END,
       y.polpermissive
FROM rel
JOIN pg_catalog.pg_class c ON c.oid = rel.oid
LEFT JOIN pg_catalog.pg_policy y ON y.polrelid = rel.oid
WHERE c.relrowsecurity OR y.oid IS NOT NULL
ORDER BY y.polname
