-- The first lines of DBMS_OUTPUT, each with a break after it, and the number of lines that did not fit.
DECLARE
  line VARCHAR2(32767);
  status INTEGER;
  kept VARCHAR2(8000);
  left_out INTEGER := 0;
BEGIN
  LOOP
    SYS.DBMS_OUTPUT.GET_LINE(line, status);
    EXIT WHEN status <> 0;
    IF left_out = 0 AND NVL(LENGTHB(kept), 0) + NVL(LENGTHB(line), 0) < 7900 THEN
      kept := kept || line || CHR(10);
    ELSIF kept IS NULL THEN
      kept := SUBSTR(line, 1, 1900) || ' [cut]' || CHR(10);
    ELSE
      left_out := left_out + 1;
    END IF;
  END LOOP;
  :1 := kept;
  :2 := TO_CHAR(left_out);
END;
