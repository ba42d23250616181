-- A package or a type counts as one routine. Without its body, its code counts as not shown.
SELECT o.owner, o.object_name, s.text
FROM all_objects o
LEFT JOIN all_source s
  ON s.owner = o.owner AND s.name = o.object_name AND s.type IN ('FUNCTION', 'PROCEDURE', 'PACKAGE BODY', 'TYPE BODY')
WHERE UPPER(o.object_name) IN (NAME_LIST()) AND (o.oracle_maintained = 'N' OR NOT SUPPLIED(o.owner))
  AND (o.object_type IN ('FUNCTION', 'PROCEDURE', 'PACKAGE') OR o.object_type = 'TYPE' AND s.name IS NOT NULL)
ORDER BY o.owner, o.object_name, s.line
