SELECT r.role, 0 FROM session_roles r WHERE r.role = 'DBA'
UNION ALL
SELECT p.privilege, CASE WHEN p.privilege IN ('INSERT ANY TABLE', 'UPDATE ANY TABLE', 'DELETE ANY TABLE') THEN 1 ELSE 0 END
FROM session_privs p
WHERE p.privilege IN (
  'SYSDBA', 'ALTER SYSTEM', 'GRANT ANY PRIVILEGE', 'CREATE USER', 'CREATE TABLE', 'CREATE PROCEDURE', 'ALTER ANY TABLE',
  'DROP ANY TABLE', 'EXECUTE ANY PROCEDURE', 'INSERT ANY TABLE', 'UPDATE ANY TABLE', 'DELETE ANY TABLE'
)
UNION ALL
SELECT 'ownership of tables', 0 FROM SYS.DUAL WHERE EXISTS (SELECT 1 FROM user_tables)
UNION ALL
SELECT DISTINCT g.privilege, 1
FROM all_tab_privs g
WHERE g.privilege IN ('INSERT', 'UPDATE', 'DELETE') AND g.table_schema <> USER
  AND g.table_schema IN (SELECT u.username FROM all_users u WHERE u.oracle_maintained = 'N' OR NOT SUPPLIED(u.username))
