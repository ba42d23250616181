-- Under a mebibyte, any plan is quick.
SELECT 'info',
       'The database has indexes but no planner statistics.',
       'Run ANALYZE, so that the planner can choose between indexes.',
       NULL, NULL
FROM pragma_page_count(), pragma_page_size()
WHERE page_count * page_size >= 1048576
  AND EXISTS (SELECT 1 FROM sqlite_schema WHERE type = 'index')
  AND NOT EXISTS (SELECT 1 FROM sqlite_schema WHERE name = 'sqlite_stat1')
