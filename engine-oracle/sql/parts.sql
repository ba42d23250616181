-- Those of other tables come too, because a synonym may stand for another synonym.
SELECT s.table_owner, s.table_name, s.owner, s.synonym_name
FROM all_synonyms s
WHERE s.db_link IS NULL
  AND (s.table_owner = 'PUBLIC' OR s.table_owner = :1
    OR s.table_owner IN (
      SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR u.username = USER OR NOT SUPPLIED(u.username)
    ))
