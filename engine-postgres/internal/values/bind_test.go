package values

import (
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// Test servers have no locale with a decimal comma.
func TestMoneyGoesBackInItsLocale(t *testing.T) {
	const moneyType, textType = 790, 25
	types := Types{MoneyScale: 2, MoneyPoint: ","}
	shown := (&Decoder{Types: &types}).scalar(money, []byte("-1.234,50 €"))
	stmt := engine.Statement{Params: []engine.Value{shown, shown}}
	params, err := types.Bind(&stmt, []uint32{moneyType, textType}, nil)
	if err != nil || !types.Ambiguous(stmt.Params) {
		t.Fatalf("the type is not asked for, or %v", err)
	}
	if got := string(params[0].Bytes) + " " + string(params[1].Bytes); got != "-1234,50 -1234.50" {
		t.Errorf("got %s", got)
	}
}
