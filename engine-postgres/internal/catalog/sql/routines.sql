-- Users' routines with one of the names in $1. The body of one in the standard's form is stored only as a tree.
SELECT n.nspname, p.proname,
       CASE WHEN l.lanname NOT IN ('sql', 'plpgsql') THEN ''
            WHEN p.prosrc <> '' THEN p.prosrc
            ELSE pg_catalog.substring(pg_catalog.pg_get_functiondef(p.oid), E'\n((?:BEGIN ATOMIC|RETURN ).*)') END
FROM pg_catalog.pg_proc p
JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
JOIN pg_catalog.pg_language l ON l.oid = p.prolang
WHERE p.oid >= '16384'
  AND pg_catalog.lower(p.proname::text COLLATE "default") IN (
    SELECT pg_catalog.lower(asked) FROM pg_catalog.unnest($1::text[]) asked)
ORDER BY n.nspname, p.proname, p.oid
