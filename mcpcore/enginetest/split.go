package enginetest

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// A SplitCase is a script and its statements.
type SplitCase struct {
	Script string
	// Want has "line: statement" for each, with " <- rows" after one that has rows.
	// A failure ends the list with "line! the start of its message".
	Want []string
}

// RunSplit checks how scripts are split, also when the end of a buffer falls at any place in them.
func RunSplit(t *testing.T, d *engine.Dialect, cases []SplitCase) {
	const buffer, lookahead = 128 << 10, 512
	for _, c := range cases {
		for cut := 0; cut < len(c.Script); cut += 3 {
			padding := strings.Repeat(" ", buffer-cut-lookahead*(cut%2))
			if cut == 0 {
				padding = ""
			} else if strings.Contains(c.Script, "\r") {
				break
			}
			got := split(padding+c.Script, d)
			if !slices.EqualFunc(got, c.Want, sameOrBeginsFailure) {
				t.Errorf("%q, cut at %d:\n got %q\nwant %q", c.Script, cut, got, c.Want)
				break
			}
		}
	}
}

func sameOrBeginsFailure(got, want string) bool {
	return got == want || strings.HasPrefix(got, want) && strings.HasPrefix(strings.TrimLeft(want, "0123456789"), "!")
}

func split(script string, d *engine.Dialect) (pieces []string) {
	splitter := sqltree.NewSplitter(strings.NewReader(script))
	for {
		piece, err := splitter.Next(d)
		if failure, ok := errors.AsType[*sqltree.LineError](err); ok {
			return append(pieces, fmt.Sprintf("%d! %v", failure.Line, err))
		} else if err != nil {
			return pieces
		}
		text := fmt.Sprintf("%d: %s", piece.Line, piece.SQL)
		if piece.Data != nil {
			rows, _ := io.ReadAll(piece.Data) // The next piece reports any failure.
			text += " <- " + string(rows)
		}
		pieces = append(pieces, text)
	}
}
