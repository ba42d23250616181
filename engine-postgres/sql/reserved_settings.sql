-- The settings in $1 that have a value for the account already, or belong to an extension.
SELECT asked
FROM pg_catalog.unnest($1::text[]) asked
WHERE pg_catalog.current_setting(asked, true) <> CASE asked WHEN 'role' THEN 'none' ELSE '' END
   OR asked IN (SELECT pg_catalog.lower(name) FROM pg_catalog.pg_settings)
   OR pg_catalog.split_part(asked, '.', 1) IN (SELECT name::text FROM pg_catalog.pg_available_extensions)
