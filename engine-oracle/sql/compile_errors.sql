SELECT e.attribute, LOWER(e.type), e.line, e.position, e.text
FROM all_errors e
WHERE e.owner = :1 AND e.name = :2
ORDER BY e.type, e.sequence
