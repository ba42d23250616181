SELECT CASE WHEN freelist_count * 2 >= page_count THEN 'warning' ELSE 'info' END,
       format('%d%% of the file (%.1f MiB) is free pages.',
              100 * freelist_count / page_count, freelist_count * page_size / 1048576.0),
       'VACUUM returns the space. It rewrites the file and blocks writers meanwhile.',
       NULL, NULL
FROM pragma_freelist_count(), pragma_page_count(), pragma_page_size()
WHERE freelist_count * 5 >= page_count AND freelist_count * page_size >= 1048576
