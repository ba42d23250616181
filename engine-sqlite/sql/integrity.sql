-- The check reads the whole file, so a large one is left to the user. Its messages can name any table
-- and are not passed on.
WITH file(large) AS (SELECT page_count * page_size > 268435456 FROM pragma_page_count(), pragma_page_size())
SELECT CASE WHEN large THEN 'unavailable' ELSE 'critical' END,
       CASE WHEN large THEN 'A file over 256 MiB is not checked for damage here: run PRAGMA quick_check.'
            ELSE 'The file is damaged, or holds rows that break their constraints.' END,
       CASE WHEN NOT large THEN 'PRAGMA integrity_check lists the faults.' END,
       NULL, NULL
FROM file
WHERE CASE WHEN large THEN 1 ELSE (SELECT quick_check FROM pragma_quick_check() LIMIT 1) <> 'ok' END
