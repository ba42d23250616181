package encode

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

func TestEveryNoticeIsShownOrCounted(t *testing.T) {
	for _, text := range []string{"short", strings.Repeat("\x01é", 3000)} {
		for _, sent := range []int{1, 20, 21, 500} {
			for _, room := range []int{40, 300, 100_000} {
				var notices Notices
				budget := &Budget{Left: room}
				for range sent {
					notices.Add(text, budget)
				}
				list := notices.List(room)
				shown, counted := len(list), 0
				if _, err := fmt.Sscanf(list[shown-1], "…[+%d more notices]", &counted); err == nil {
					shown--
				}
				if shown > maxNotices || shown+counted != sent || len(Marshal(list)) > room {
					t.Errorf("%d notices in %d bytes: %d shown, %d counted, %d bytes",
						sent, room, shown, counted, len(Marshal(list)))
				}
			}
		}
	}
}

func TestShrinkKeepsWholeRowsAndTrueMarks(t *testing.T) {
	for limit := len("[]"); limit < 150; limit++ {
		rows := &Rows{MaxRows: 9, MaxBytes: 1000, MaxCellBytes: 8}
		if err := rows.Columns([]string{"v"}); err != nil {
			t.Fatal(err)
		}
		for _, text := range []string{"a", "a long value", "}],", "another long value"} {
			if err := rows.Row([]engine.Value{engine.TextValue(text)}); err != nil {
				t.Fatal(err)
			}
		}
		rows.Shrink(limit)
		text := rows.JSON()
		var decoded []map[string]string
		if err := json.Unmarshal(text, &decoded); err != nil || len(text) > limit {
			t.Fatalf("limit %d: %s: %v", limit, text, err)
		}
		cutCells := strings.Count(string(text), "…")
		if rows.Count != len(decoded) || rows.CutCells != cutCells || (rows.CutBy == ByBytes) != (len(decoded) < 4) {
			t.Errorf("limit %d: %s has the marks %d, %d, %q", limit, text, rows.Count, rows.CutCells, rows.CutBy)
		}
	}
}
