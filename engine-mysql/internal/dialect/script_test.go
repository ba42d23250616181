package dialect_test

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestSplit(t *testing.T) {
	enginetest.RunSplit(t, dialect.New(false, 90600, ""), []enginetest.SplitCase{
		{
			Script: "use a\nDO\n1;",
			Want:   []string{"1: use a", "2: DO\n1"},
		},
		{
			Script: "/*M!999999\\- enable the sandbox mode */\n/*!40101 SET a=1 */;\n/*M!100616 SET b=1 */;\n# c;",
			Want:   []string{"2: /*!40101 SET a=1 */"},
		},
		{
			Script: "DELIMITER $$\nCREATE PROCEDURE p() BEGIN SELECT '$$'; END$$\ndelimiter ;\nDO 1;",
			Want:   []string{"2: CREATE PROCEDURE p() BEGIN SELECT '$$'; END", "4: DO 1"},
		},
		{
			Script: "DELIMITER //\nDO 1; DO 2//\nDO 3 //",
			Want:   []string{"2: DO 1", "2: DO 2", "3: DO 3"},
		},
		{
			Script: "DELIMITER ;;\n/*!50003 CREATE*/ /*!50003 TRIGGER t BEGIN DO 1; END */;;\nDO 2;;",
			Want:   []string{"2: /*!50003 CREATE*/ /*!50003 TRIGGER t BEGIN DO 1; END */", "3: DO 2"},
		},
		{
			Script: "CREATE PROCEDURE p() BEGIN IF a THEN BEGIN END; END IF; END; DO '\\';'",
			Want: []string{
				"1: CREATE PROCEDURE p() BEGIN IF a THEN BEGIN END; END IF; END",
				"1: DO '\\';'",
			},
		},
		{
			Script: "DO\r\n'a\r\nb';\r\nsource x.sql",
			Want:   []string{"1: DO\n'a\nb'", "4! source is a command"},
		},
		{
			Script: "-- a\rDO 1;\rDO 2;",
			Want:   []string{"2: DO 1", "3: DO 2"},
		},
		{
			Script: "/*!40101 DO 1;",
			Want:   []string{"1! Found an unterminated comment"},
		},
	})
}
