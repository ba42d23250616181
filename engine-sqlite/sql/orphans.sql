-- Programs that leave foreign keys off, as SQLite does by default, can store such rows.
-- The check reads every referring row, so a large file is left to the user.
WITH file(large) AS (SELECT page_count * page_size > 268435456 FROM pragma_page_count(), pragma_page_size())
SELECT 'unavailable', 'A file over 256 MiB is not checked for broken references here: run PRAGMA foreign_key_check.',
       NULL, NULL, NULL
FROM file
WHERE large
UNION ALL
SELECT * FROM (
    SELECT 'warning',
           format('%s has references to rows that do not exist: %d.', broken."table", count(*)),
           format('PRAGMA foreign_key_check(%Q) lists them.', broken."table"),
           broken."table", NULL
    FROM file CROSS JOIN pragma_foreign_key_check() AS broken
    WHERE NOT large
    GROUP BY broken."table"
    ORDER BY count(*) DESC
    LIMIT 10
)
