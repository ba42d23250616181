SELECT o.owner, o.object_name, LOWER(o.object_type)
FROM all_objects o
WHERE o.object_name IN (NAME_LIST())
  AND o.object_type IN ('FUNCTION', 'PROCEDURE', 'PACKAGE', 'TYPE', 'VIEW', 'SYNONYM')
  -- People create things as SYSTEM too. A public synonym is Oracle's own if its target is.
  AND (o.oracle_maintained = 'N' OR o.owner = 'SYSTEM' OR o.owner <> 'PUBLIC' AND NOT SUPPLIED(o.owner) OR EXISTS (
    SELECT 1
    FROM all_synonyms y
    WHERE o.owner = 'PUBLIC' AND y.owner = 'PUBLIC' AND y.synonym_name = o.object_name
      AND (y.table_owner = 'SYSTEM' OR y.table_owner <> 'PUBLIC' AND NOT SUPPLIED(y.table_owner))
  ))
