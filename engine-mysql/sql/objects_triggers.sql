SELECT 'trigger', trigger_schema, trigger_name, event_object_table,
       CASE WHEN {code} THEN CONCAT(action_timing, ' ', event_manipulation, ' ', action_statement) END
FROM information_schema.triggers
WHERE {where}
