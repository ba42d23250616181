SELECT 'event', event_schema, event_name, NULL,
       CASE WHEN {code} THEN CONCAT_WS(' ', interval_value, interval_field, status, event_definition) END
FROM information_schema.events
WHERE {where}
