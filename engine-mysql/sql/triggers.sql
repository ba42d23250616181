SELECT event_object_schema, event_object_table, trigger_name, action_timing, event_manipulation, action_statement,
       action_order
FROM information_schema.triggers
WHERE {where}
