-- own is what goes with the object in any case, and reached is all that CASCADE would take.
WITH RECURSIVE own (classid, objid, subid) AS (
  SELECT $1::text::regclass::oid, $2::text::oid, $3::text::int
  UNION
  SELECT d.classid, d.objid, d.objsubid
  FROM own o JOIN pg_catalog.pg_depend d ON d.refclassid = o.classid AND d.refobjid = o.objid AND o.subid IN (0, d.refobjsubid)
  WHERE d.deptype <> 'n'
), reached (classid, objid, subid, direct) AS (
  SELECT classid, objid, subid, NULL::bool FROM own
  UNION
  SELECT CASE WHEN w.oid IS NULL THEN d.classid ELSE 'pg_catalog.pg_class'::regclass::oid END,
         COALESCE(w.ev_class, d.objid), d.objsubid, r.direct IS NULL
  FROM reached r
  JOIN pg_catalog.pg_depend d ON d.refclassid = r.classid AND d.refobjid = r.objid AND r.subid IN (0, d.refobjsubid)
  LEFT JOIN pg_catalog.pg_rewrite w ON d.classid = 'pg_catalog.pg_rewrite'::regclass AND w.oid = d.objid AND w.rulename = '_RETURN'
  WHERE d.deptype = 'n'
)
SELECT pg_catalog.bool_or(r.direct), r.classid::regclass::text, pg_catalog.pg_describe_object(r.classid, r.objid, r.subid),
       pg_catalog.array_to_string((pg_catalog.pg_identify_object_as_address(r.classid, r.objid, r.subid)).object_names, pg_catalog.chr(10))
FROM reached r
WHERE NOT EXISTS (SELECT FROM own o WHERE o.classid = r.classid AND o.objid = r.objid AND o.subid IN (0, r.subid))
GROUP BY r.classid, r.objid, r.subid
ORDER BY 1 DESC, 3
