-- The account, its schema, the configured schema as the catalog spells it, and the database's zone.
SELECT USER, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'),
  COALESCE(
    (SELECT u.username FROM all_users u WHERE u.username = :1),
    (SELECT u.username FROM all_users u WHERE u.username = UPPER(:1))
  ),
  DBTIMEZONE
FROM SYS.DUAL
