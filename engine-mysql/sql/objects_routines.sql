SELECT LOWER(routine_type), routine_schema, routine_name, NULL,
       CASE WHEN {code} THEN CONCAT(COALESCE(dtd_identifier, ''), ' ', is_deterministic, ' ', sql_data_access, ' ',
                                    security_type, ' ', routine_definition) END
FROM information_schema.routines
WHERE {where}
