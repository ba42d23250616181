package script

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// insertHead returns the text before the rows of an INSERT whose rows hold nothing but constants, or else nothing.
// The gate's verdict on such a statement depends on that text alone, and a dump has it thousands of times over.
func insertHead(sql string, tokens []sqlscan.Token) string {
	values := slices.IndexFunc(tokens, func(t sqlscan.Token) bool { return t.Is("VALUES") })
	if values < 0 || !tokens[0].Is("INSERT") || tokens[0].Start != 0 || strings.IndexByte(sql, 0) >= 0 {
		return ""
	}
	inRow, end := false, tokens[values].End
	for i := values + 1; i < len(tokens); i++ {
		t := &tokens[i]
		switch {
		case t.End > len(sql), t.Start > end && !isBlank(sql[end:t.Start]):
			return ""
		case t.Kind == sqlscan.Symbol && t.Text == ",":
		case t.Kind == sqlscan.Symbol && t.Text == "(" && !inRow, t.Kind == sqlscan.Symbol && t.Text == ")" && inRow:
			inRow = !inRow
		case !inRow || !isConstant(t):
			return ""
		}
		end = t.End
	}
	if inRow || end != len(sql) || end == tokens[values].End {
		return ""
	}
	return sql[:tokens[values].End]
}

// firstRow returns such an INSERT without its other rows.
func firstRow(sql, head string, tokens []sqlscan.Token) string {
	last := slices.IndexFunc(tokens, func(t sqlscan.Token) bool { return t.Start >= len(head) && t.Is(")") })
	if last < 0 {
		return sql
	}
	return sql[:tokens[last].End]
}

func isConstant(t *sqlscan.Token) bool {
	switch t.Kind {
	case sqlscan.Number:
		return true
	case sqlscan.String:
		return t.Text[0] != '$'
	default:
		return t.Is("NULL") || t.Is("-") || t.Is("TRUE") || t.Is("FALSE")
	}
}

func isBlank(text string) bool { return strings.Trim(text, " \t\r\n") == "" }
