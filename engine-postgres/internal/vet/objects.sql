-- Everything of users' through which code can run: the relations and domains named in $1, the routines named in $2,
-- and all operators and casts. A definition is given only if its schema is on the search path or named in $1.
WITH place AS (
  SELECT oid FROM pg_catalog.pg_namespace
  WHERE nspname = ANY ((SELECT pg_catalog.array_cat($1::name[], pg_catalog.current_schemas(true)))::name[])
), implicit (kind, schema, name, types, routine, context) AS (
  SELECT 'operator', o.oprnamespace, o.oprname,
         CASE WHEN EXISTS (SELECT FROM pg_catalog.pg_operator b WHERE b.oprname = o.oprname AND b.oid < '16384')
              THEN ARRAY[o.oprleft, o.oprright] END,
         o.oprcode::oid, ''
  FROM pg_catalog.pg_operator o
  WHERE o.oid >= '16384' AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend WHERE classid = o.tableoid AND objid = o.oid AND deptype = 'e' OFFSET 0)
  UNION ALL
  SELECT 'cast', t.typnamespace, t.typname, ARRAY[c.castsource, c.casttarget], c.castfunc, c.castcontext::text
  FROM pg_catalog.pg_cast c,
       LATERAL (SELECT typnamespace, typname FROM pg_catalog.pg_type WHERE oid = c.casttarget OFFSET 0) t
  WHERE c.oid >= '16384' AND c.castfunc <> '0' AND NOT EXISTS (
    SELECT FROM pg_catalog.pg_depend WHERE classid = c.tableoid AND objid = c.oid AND deptype IN ('e', 'i') OFFSET 0)
), found (kind, schema, name, header, body, language, traits, extension, via, definer) AS (
  SELECT 'function', p.pronamespace, p.proname,
         CASE WHEN p.pronamespace IN (TABLE place) AND p.prorettype NOT IN ('2279', '3838') THEN -- not for triggers
           pg_catalog.concat_ws(' ', pg_catalog.pg_get_function_arguments(p.oid), pg_catalog.pg_get_function_result(p.oid),
             (SELECT pg_catalog.string_agg(support::text || '()', ' ')
              FROM pg_catalog.pg_aggregate a, pg_catalog.unnest(ARRAY[a.aggtransfn, a.aggfinalfn, a.aggcombinefn,
                   a.aggmtransfn, a.aggminvtransfn, a.aggmfinalfn]) support
              WHERE p.prokind = 'a' AND a.aggfnoid::oid = p.oid AND support::oid <> '0'),
             (SELECT pg_catalog.string_agg(b.proname::text || '()', ' ') FROM pg_catalog.pg_proc b -- a built-in, renamed
              WHERE p.prolang = '12' AND p.prokind <> 'a' AND b.oid < '16384' AND b.prosrc = p.prosrc),
             (SELECT pg_catalog.string_agg(setting, ' ') FROM pg_catalog.unnest(p.proconfig) setting
              WHERE setting ~* '^(search_path|role|session_authorization|transaction_read_only|standard_conforming_strings)='),
             CASE WHEN p.prosecdef THEN pg_catalog.quote_ident(pg_catalog.pg_get_userbyid(p.proowner)::text) END)
         END,
         CASE WHEN p.pronamespace IN (TABLE place) THEN
           CASE WHEN p.prosrc = '' THEN pg_catalog.substring(pg_catalog.pg_get_functiondef(p.oid), E'\n((?:BEGIN ATOMIC|RETURN ).*)')
                ELSE p.prosrc END
         END,
         (SELECT lanname::text FROM pg_catalog.pg_language WHERE oid = p.prolang), p.provolatile::text,
         (SELECT (SELECT extname::text FROM pg_catalog.pg_extension WHERE oid = d.refobjid) FROM pg_catalog.pg_depend d
          WHERE d.classid = p.tableoid AND d.objid = p.oid AND d.deptype = 'e'),
         NULL::name[], CASE WHEN p.prosecdef THEN p.proowner END
  FROM pg_catalog.pg_proc p
  WHERE p.proname = ANY ((SELECT $2::name[])::name[]) AND p.oid >= '16384'
  UNION ALL
  SELECT 'relation', c.relnamespace, c.relname,
         CASE WHEN c.relnamespace IN (TABLE place) THEN pg_catalog.concat_ws(' ',
           CASE WHEN c.relkind = 'v' THEN pg_catalog.pg_get_viewdef(c.oid) END,
           (SELECT pg_catalog.string_agg(pg_catalog.concat_ws(' ',
                     pg_catalog.pg_get_expr(polqual, polrelid), pg_catalog.pg_get_expr(polwithcheck, polrelid)), ' ')
            FROM pg_catalog.pg_policy WHERE c.relrowsecurity AND polrelid = c.oid))
         END,
         (SELECT pg_catalog.string_agg(pg_catalog.pg_get_ruledef(oid), ' ') FROM pg_catalog.pg_rewrite
          WHERE c.relnamespace IN (TABLE place) AND ev_class = c.oid AND ev_type <> '1'),
         '', c.relkind::text, NULL, NULL, NULL
  FROM pg_catalog.pg_class c
  WHERE c.relname = ANY ((SELECT $1::name[])::name[]) AND (c.relhasrules OR c.relrowsecurity) AND c.oid >= '16384'
  UNION ALL
  SELECT 'domain', t.typnamespace, t.typname,
         CASE WHEN t.typnamespace IN (TABLE place) THEN pg_catalog.concat_ws(' ', pg_catalog.format_type(t.typbasetype, NULL),
           (SELECT pg_catalog.string_agg(pg_catalog.pg_get_expr(conbin, '0'), ' ') FROM pg_catalog.pg_constraint WHERE contypid = t.oid))
         END,
         NULL, '', '', NULL, NULL, NULL
  FROM pg_catalog.pg_type t
  WHERE t.typname = ANY ((SELECT $1::name[])::name[]) AND t.typtype = 'd' AND t.oid >= '16384'
  UNION ALL
  -- via names whatever can bring a value of the user's types that an operator or a cast takes.
  SELECT i.kind, i.schema, i.name, i.routine::regproc::text || '()', NULL, '', i.context, NULL,
         ARRAY(SELECT DISTINCT carrier
               FROM pg_catalog.unnest(i.types) type, LATERAL (
                 SELECT typname FROM pg_catalog.pg_type WHERE oid = type
                 UNION ALL
                 SELECT CASE d.classid WHEN '1247' THEN (SELECT typname FROM pg_catalog.pg_type WHERE oid = d.objid)
                                       WHEN '1255' THEN (SELECT proname FROM pg_catalog.pg_proc WHERE oid = d.objid)
                                       ELSE (SELECT relname FROM pg_catalog.pg_class WHERE oid = d.objid) END
                 FROM pg_catalog.pg_depend d
                 WHERE d.refclassid = '1247' AND d.refobjid = type AND d.classid IN ('1247', '1255', '1259')
               ) c (carrier)
               WHERE type >= '16384' ORDER BY carrier),
         NULL
  FROM implicit i
  UNION ALL
  SELECT 'added', '0', '', pg_catalog.sum(oid::int8)::text, NULL, '', '', NULL, NULL, NULL
  FROM (SELECT oid FROM pg_catalog.pg_operator WHERE oid >= '16384'
        UNION ALL
        SELECT oid FROM pg_catalog.pg_cast WHERE oid >= '16384') added
  HAVING pg_catalog.count(*) > '0'
), actor AS (
  -- Code can leave the session's role, so the rights of the login count too.
  SELECT who,
         EXISTS (SELECT FROM pg_catalog.pg_roles r
                 WHERE (r.rolsuper OR r.rolreplication AND r.rolname IN (who, login) OR r.rolname IN ('pg_read_server_files',
                          'pg_write_server_files', 'pg_execute_server_program', 'pg_signal_backend', 'rds_superuser',
                          'cloudsqlsuperuser', 'azure_pg_admin'))
                   AND pg_catalog.pg_has_role(login, r.oid, 'MEMBER')) AS privileged,
         pg_catalog.has_database_privilege(who, pg_catalog.current_database()::text, 'CREATE')
         OR pg_catalog.has_database_privilege(login, pg_catalog.current_database()::text, 'CREATE')
         OR EXISTS (SELECT FROM pg_catalog.pg_namespace n
                    WHERE n.nspname !~ '^pg_' AND (pg_catalog.has_schema_privilege(who, n.oid, 'CREATE')
                                                   OR pg_catalog.has_schema_privilege(login, n.oid, 'CREATE')))
         OR EXISTS (SELECT FROM pg_catalog.pg_roles r
                    WHERE pg_catalog.pg_has_role(login, r.oid, 'MEMBER') AND (r.rolcreaterole OR EXISTS (
                      SELECT FROM pg_catalog.pg_shdepend WHERE refclassid = '1260' AND refobjid = r.oid AND deptype = 'o' OFFSET 0)))
         AS definer
  FROM (SELECT DISTINCT COALESCE(pg_catalog.pg_get_userbyid(definer), current_user) AS who FROM found) actors,
       LATERAL (SELECT CASE who WHEN current_user THEN session_user ELSE who END) account (login)
), object AS (
  SELECT f.kind, (SELECT nspname FROM pg_catalog.pg_namespace WHERE oid = f.schema), f.name, f.header, f.body, f.language,
         f.traits, f.extension, f.via, f.definer IS NOT NULL AS switches, a.privileged, a.definer
  FROM found f JOIN actor a ON a.who = COALESCE(pg_catalog.pg_get_userbyid(f.definer), current_user)
), hashed AS (
  SELECT object.*, pg_catalog.hashtextextended(object::text, '0') >> 20 AS hash FROM object
)
