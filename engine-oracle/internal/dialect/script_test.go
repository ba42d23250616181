package dialect_test

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/engine-oracle/internal/dialect"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest"
)

func TestSplit(t *testing.T) {
	enginetest.RunSplit(t, dialect.New(), []enginetest.SplitCase{
		{
			Script: "SET DEFINE OFF\nREM it's\nSELECT q'[;']' FROM dual;\n/\nSELECT 1\n/ 2 FROM dual\n/\nEXIT;\nx",
			Want:   []string{"3: SELECT q'[;']' FROM dual", "5: SELECT 1\n/ 2 FROM dual"},
		},
		{
			Script: "DECLARE a INT; BEGIN NULL; END;\n/\nCOMMIT;",
			Want:   []string{"1: DECLARE a INT; BEGIN NULL; END;", "3: COMMIT"},
		},
		{
			Script: "-- +goose StatementBegin\nBEGIN NULL; END;\n-- +goose StatementEnd\nCOMMIT;",
			Want:   []string{"2: BEGIN NULL; END;", "4: COMMIT"},
		},
		{
			Script: "@other.sql",
			Want:   []string{"1! @other is a command"},
		},
	})
}
