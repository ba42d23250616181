SELECT LOWER(routine_type), specific_schema, specific_name,
       CONCAT_WS(' ', parameter_mode, parameter_name, dtd_identifier), ordinal_position
FROM information_schema.parameters
WHERE {where} AND ordinal_position > 0
