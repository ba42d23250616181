SELECT y.policy_name,
  LTRIM(DECODE(y.sel, 'YES', ', SELECT') || DECODE(y.ins, 'YES', ', INSERT')
    || DECODE(y.upd, 'YES', ', UPDATE') || DECODE(y.del, 'YES', ', DELETE'), ', '),
  y.pf_owner || '.' || NVL2(y."PACKAGE", y."PACKAGE" || '.', NULL) || y."FUNCTION",
  CASE WHEN y.chk_option = 'YES' THEN y.pf_owner || '.' || NVL2(y."PACKAGE", y."PACKAGE" || '.', NULL) || y."FUNCTION" END
FROM all_policies y
WHERE y."ENABLE" = 'YES' AND IN_SCOPE(y.object_owner, y.object_name)
ORDER BY y.policy_name
