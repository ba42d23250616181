-- The objects other than tables, views and indexes: those of schema $1, or else the one with the oid $3 or those on the
-- tables $4. $2 asks for their code, and $5 for code that does no harm where the object is there already.
WITH object (class, oid, kind, namespace, name, holder, arguments, code) AS (
  SELECT p.tableoid, p.oid,
         CASE p.prokind WHEN 'p' THEN 'procedure' WHEN 'a' THEN 'aggregate' ELSE 'function' END,
         p.pronamespace, p.proname, 0::oid, pg_get_function_identity_arguments(p.oid),
         CASE WHEN NOT $2::bool THEN NULL
         WHEN p.prokind <> 'a' THEN concat(
           -- Its body may name tables that are not there yet.
           CASE WHEN $5::bool AND (l.lanname = 'sql' OR p.prosrc ~* '%(row)?type') THEN E'SET check_function_bodies = false;\n' END,
           rtrim(pg_get_functiondef(p.oid), E'\n'), ';')
         ELSE (
           SELECT format('CREATE AGGREGATE %s.%I(%s) (%s);', p.pronamespace::regnamespace, p.proname,
             COALESCE(NULLIF(pg_get_function_arguments(p.oid), ''), '*'), concat_ws(', ',
             'SFUNC = ' || g.aggtransfn::text, 'STYPE = ' || format_type(g.aggtranstype, NULL),
             'SSPACE = ' || NULLIF(g.aggtransspace, 0), 'INITCOND = ' || quote_literal(g.agginitval),
             'FINALFUNC = ' || NULLIF(g.aggfinalfn::text, '-'), CASE WHEN g.aggfinalextra THEN 'FINALFUNC_EXTRA' END,
             'COMBINEFUNC = ' || NULLIF(g.aggcombinefn::text, '-'), 'SERIALFUNC = ' || NULLIF(g.aggserialfn::text, '-'),
             'DESERIALFUNC = ' || NULLIF(g.aggdeserialfn::text, '-'), 'MSFUNC = ' || NULLIF(g.aggmtransfn::text, '-'),
             'MINVFUNC = ' || NULLIF(g.aggminvtransfn::text, '-'), 'MSTYPE = ' || format_type(NULLIF(g.aggmtranstype, 0), NULL),
             'MINITCOND = ' || quote_literal(g.aggminitval), 'MFINALFUNC = ' || NULLIF(g.aggmfinalfn::text, '-'),
             'SORTOP = OPERATOR(' || NULLIF(g.aggsortop, 0)::regoper::text || ')', CASE WHEN g.aggkind = 'h' THEN 'HYPOTHETICAL' END,
             CASE p.proparallel WHEN 's' THEN 'PARALLEL = SAFE' WHEN 'r' THEN 'PARALLEL = RESTRICTED' END))
           FROM pg_aggregate g WHERE g.aggfnoid = p.oid)
         END
  FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
  WHERE p.oid >= 16384
  UNION ALL
  -- A partition's copy of a trigger has the name of its parent's.
  SELECT g.tableoid, g.oid, 'trigger', c.relnamespace, g.tgname, c.oid, '',
         CASE WHEN $2 THEN pg_get_triggerdef(g.oid) || ';' || CASE WHEN g.tgenabled = 'O' THEN '' ELSE format(
           E'\nALTER TABLE %s %s TRIGGER %I;', c.oid::regclass,
           CASE g.tgenabled WHEN 'D' THEN 'DISABLE' WHEN 'A' THEN 'ENABLE ALWAYS' ELSE 'ENABLE REPLICA' END, g.tgname) END END
  FROM pg_trigger g JOIN pg_class c ON c.oid = g.tgrelid
  WHERE NOT g.tgisinternal AND NOT (c.relispartition AND g.tgtype & 1 = 1 AND EXISTS (
    SELECT FROM pg_inherits i JOIN pg_trigger above ON above.tgrelid = i.inhparent
    WHERE i.inhrelid = c.oid AND above.tgname = g.tgname))
  UNION ALL
  SELECT r.tableoid, r.oid, 'rule', c.relnamespace, r.rulename, c.oid, '',
         CASE WHEN $2 THEN pg_get_ruledef(r.oid) || CASE WHEN r.ev_enabled = 'D'
           THEN format(E'\nALTER TABLE %s DISABLE RULE %I;', c.oid::regclass, r.rulename) ELSE '' END END
  FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class
  WHERE r.oid >= 16384 AND r.ev_type <> '1'
  UNION ALL
  SELECT y.tableoid, y.oid, 'policy', c.relnamespace, y.polname, c.oid, '',
         CASE WHEN $2 THEN concat(format('CREATE POLICY %I ON %s', y.polname, c.oid::regclass),
           CASE WHEN NOT y.polpermissive THEN ' AS RESTRICTIVE' END,
           ' FOR ' || CASE y.polcmd WHEN 'r' THEN 'SELECT' WHEN 'a' THEN 'INSERT' WHEN 'w' THEN 'UPDATE' WHEN 'd' THEN 'DELETE' END,
           (SELECT ' TO ' || string_agg(quote_ident(rolname), ', ' ORDER BY rolname) FROM pg_roles WHERE oid = ANY (y.polroles)),
           ' USING (' || pg_get_expr(y.polqual, c.oid) || ')',
           ' WITH CHECK (' || pg_get_expr(y.polwithcheck, c.oid) || ')', ';') END
  FROM pg_policy y JOIN pg_class c ON c.oid = y.polrelid
  UNION ALL
  SELECT c.tableoid, c.oid, 'sequence', c.relnamespace, c.relname, COALESCE(d.refobjid, 0), '',
         CASE WHEN $2 THEN format('CREATE %sSEQUENCE %s%s AS %s START %s INCREMENT %s MINVALUE %s MAXVALUE %s CACHE %s%s;',
           CASE WHEN c.relpersistence = 'u' THEN 'UNLOGGED ' END, CASE WHEN $5 THEN 'IF NOT EXISTS ' END, c.oid::regclass,
           format_type(s.seqtypid, NULL), s.seqstart, s.seqincrement, s.seqmin, s.seqmax, s.seqcache,
           CASE WHEN s.seqcycle THEN ' CYCLE' END) END
  FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid
  LEFT JOIN pg_depend d ON d.classid = c.tableoid AND d.objid = c.oid AND d.refclassid = c.tableoid AND d.deptype IN ('a', 'i')
  UNION ALL
  SELECT t.tableoid, t.oid, 'type', t.typnamespace, t.typname, 0, '',
         CASE WHEN $2 THEN format(
           CASE WHEN $5 THEN 'DO $type$ BEGIN %s; EXCEPTION WHEN duplicate_object THEN NULL; END $type$;' ELSE '%s;' END,
           CASE t.typtype
           WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype,
             (SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = t.oid))
           WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', t.oid::regtype, (
             SELECT string_agg(concat(quote_ident(a.attname), ' ', format_type(a.atttypid, a.atttypmod), (
               SELECT format(' COLLATE %s.%I', o.collnamespace::regnamespace, o.collname) FROM pg_collation o, pg_type u
               WHERE o.oid = a.attcollation AND u.oid = a.atttypid AND o.oid <> u.typcollation)), ', ' ORDER BY a.attnum)
             FROM pg_attribute a WHERE a.attrelid = t.typrelid AND NOT a.attisdropped))
           WHEN 'r' THEN (
             SELECT format('CREATE TYPE %s AS RANGE (%s)', t.oid::regtype, concat_ws(', ',
               'SUBTYPE = ' || format_type(r.rngsubtype, NULL), 'SUBTYPE_DIFF = ' || NULLIF(r.rngsubdiff::text, '-'),
               (SELECT format('SUBTYPE_OPCLASS = %s.%I', opcnamespace::regnamespace, opcname) FROM pg_opclass
                WHERE oid = r.rngsubopc AND NOT opcdefault),
               (SELECT format('COLLATION = %s.%I', collnamespace::regnamespace, collname) FROM pg_collation
                WHERE oid = r.rngcollation AND collname <> 'default')))
             FROM pg_range r WHERE r.rngtypid = t.oid)
           ELSE concat(format('CREATE DOMAIN %s AS %s', t.oid::regtype, format_type(t.typbasetype, t.typtypmod)),
             (SELECT format(' COLLATE %s.%I', o.collnamespace::regnamespace, o.collname) FROM pg_collation o, pg_type u
              WHERE o.oid = t.typcollation AND u.oid = t.typbasetype AND o.oid <> u.typcollation),
             ' DEFAULT ' || pg_get_expr(t.typdefaultbin, 0), CASE WHEN t.typnotnull THEN ' NOT NULL' END,
             (SELECT string_agg(CASE WHEN convalidated THEN ' ' ELSE format('; ALTER DOMAIN %s ADD ', t.oid::regtype) END
                || format('CONSTRAINT %I %s', conname, pg_get_constraintdef(oid)), '' ORDER BY NOT convalidated, conname)
              FROM pg_constraint WHERE contypid = t.oid AND contype = 'c'))
           END) END
  FROM pg_type t
  WHERE t.oid >= 16384 AND (t.typtype IN ('e', 'd', 'r') OR t.typrelid IN (SELECT oid FROM pg_class WHERE relkind = 'c'))
  UNION ALL
  SELECT o.tableoid, o.oid, 'collation', o.collnamespace, o.collname, 0, '',
         CASE WHEN $2 THEN format('CREATE COLLATION %s%s.%I (%s);', CASE WHEN $5 THEN 'IF NOT EXISTS ' END,
           o.collnamespace::regnamespace, o.collname, concat_ws(', ',
           'PROVIDER = ' || CASE o.collprovider WHEN 'i' THEN 'icu' WHEN 'b' THEN 'builtin' ELSE 'libc' END,
           -- The columns for a locale differ from one version to the next.
           COALESCE('LOCALE = ' || quote_literal(COALESCE(to_jsonb(o) ->> 'colllocale', to_jsonb(o) ->> 'colliculocale')),
                    format('LC_COLLATE = %L, LC_CTYPE = %L', o.collcollate, o.collctype)),
           'RULES = ' || quote_literal(to_jsonb(o) ->> 'collicurules'),
           'DETERMINISTIC = ' || NULLIF(to_jsonb(o) ->> 'collisdeterministic', 'true'))) END
  FROM pg_collation o WHERE o.oid >= 16384
  UNION ALL
  SELECT e.tableoid, e.oid, 'extension', e.extnamespace, e.extname, 0, '',
         CASE WHEN $2 THEN format('CREATE EXTENSION IF NOT EXISTS %I WITH SCHEMA %s;', e.extname, e.extnamespace::regnamespace) END
  FROM pg_extension e
)
SELECT o.kind, n.nspname, o.name, hn.nspname, h.relname, o.arguments,
       o.code || CASE WHEN $3::oid <> 0 OR $4::oid[] <> '{}' THEN COALESCE((
         SELECT format(E'\nCOMMENT ON %s %s IS %L;',
           CASE WHEN o.code ~ '^(DO \S+ BEGIN )?CREATE DOMAIN' THEN 'DOMAIN' ELSE upper(o.kind) END,
           (pg_identify_object(o.class, o.oid, 0)).identity, d.description)
         FROM pg_description d WHERE d.classoid = o.class AND d.objoid = o.oid AND d.objsubid = 0 AND o.kind <> 'extension'), '')
       ELSE '' END,
       o.class, o.oid
FROM object o
JOIN pg_namespace n ON n.oid = o.namespace
LEFT JOIN pg_class h ON h.oid = o.holder
LEFT JOIN pg_namespace hn ON hn.oid = h.relnamespace
WHERE CASE WHEN $3 <> 0 THEN o.oid = $3
           WHEN $4 <> '{}' THEN o.holder = ANY ($4) AND o.kind <> 'sequence'
           WHEN $1::text <> '' THEN n.nspname = $1
           ELSE n.nspname !~ '^(pg_|_timescaledb_)' AND n.nspname <> 'information_schema' END
  -- What an extension or a range type brings along is not listed.
  AND ($3 <> 0 OR NOT EXISTS (SELECT FROM pg_depend d WHERE d.classid = o.class AND d.objid = o.oid
                                AND (d.deptype = 'e' OR d.deptype = 'i' AND o.kind = 'function')))
ORDER BY o.kind, n.nspname, o.name, h.relname, o.arguments
