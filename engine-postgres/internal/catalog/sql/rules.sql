-- A view's own query is a rule too, on the event '1'.
SELECT r.ev_class, r.rulename, r.ev_type, r.is_instead,
       CASE WHEN NOT ($3 AND r.ev_class IN (SELECT relation FROM locked)) THEN pg_catalog.pg_get_ruledef(r.oid) END
FROM rel JOIN pg_catalog.pg_rewrite r ON r.ev_class = rel.oid
WHERE r.ev_type <> '1' AND r.ev_enabled <> 'D'
ORDER BY r.rulename
