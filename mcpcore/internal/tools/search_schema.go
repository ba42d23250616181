package tools

import (
	"context"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
)

const (
	maxMatches      = 50
	maxKeywordBytes = 256
)

func searchSchemaTool() *tool {
	return &tool{
		name:        "search_schema",
		description: "Find tables and columns whose name, type or comment holds a keyword; exact names first.",
		showsSchema: true,
		params:      []param{{name: "keyword", kind: text, required: true}, dbParam()},
		run:         runSearchSchema,
	}
}

type searchReply struct {
	Keyword           string `json:"keyword"`
	ScannedTableCount int    `json:"scannedTableCount"`
	MatchCount        int    `json:"matchCount"`
	TotalMatchCount   int    `json:"totalMatchCount"`
	Limit             int    `json:"limit"`
	firmCut
	Matches          []matchEntry  `json:"matches"`
	FailedTableCount int           `json:"failedTableCount"`
	FailedTables     []failedTable `json:"failedTables"`
}

type matchEntry struct {
	Kind      string  `json:"kind"`
	MatchedBy string  `json:"matchedBy"`
	Schema    *string `json:"schema"`
	Table     string  `json:"table"`
	*matchedColumn
	// Denied is about the column, if that is what matched.
	Denied bool `json:"denied,omitempty"`
	// Comment is given when it is what matched.
	Comment string `json:"comment,omitempty"`
}

type matchedColumn struct {
	Column   string `json:"column"`
	Type     string `json:"type"`
	Nullable bool   `json:"nullable"`
	Key      string `json:"key"`
	Extra    string `json:"extra"`
}

type failedTable struct {
	Schema *string `json:"schema"`
	Table  string  `json:"table"`
	Error  string  `json:"error"`
}

func runSearchSchema(ctx context.Context, c *call) (any, error) {
	keyword := strings.TrimSpace(c.args.text("keyword"))
	if keyword == "" || len(encode.Marshal(keyword)) > maxKeywordBytes {
		return nil, invalid("keyword must hold from 1 to %d bytes.", maxKeywordBytes)
	}
	return reading(ctx, c, func(ctx context.Context, lease *conns.Lease) (any, error) {
		snapshot, err := lease.Catalog().Columns(ctx)
		if err != nil {
			return nil, err
		}
		c.warnOfUnread(snapshot)
		matches, total := snapshot.Search(keyword, maxMatches)
		reply := searchReply{
			Keyword: keyword, ScannedTableCount: len(snapshot.Tables), TotalMatchCount: total,
			Limit: maxMatches, FailedTableCount: len(snapshot.Unreadable),
		}
		var marks cut
		if total > len(matches) {
			marks = cut{Truncated: true, TruncatedBy: encode.ByRows}
		}
		budget := c.budget(reply)
		reply.Matches = takeClipped(budget, &marks, matches, func(m catalog.Match) matchEntry { return c.matchEntry(m, &marks) })
		reply.FailedTables = encode.TakeAs(budget, snapshot.Unreadable, func(u engine.Unreadable) failedTable {
			return failedTable{orNull(u.Table.Schema), u.Table.Name, u.Reason}
		})
		marks.noteBudget(budget)
		reply.MatchCount, reply.firmCut = len(reply.Matches), firmCut(marks)
		return reply, nil
	})
}

func (c *call) matchEntry(m catalog.Match, marks *cut) matchEntry {
	entry := matchEntry{Kind: "table", MatchedBy: m.By, Schema: orNull(m.Table.Name.Schema), Table: m.Table.Name.Name}
	entry.Denied = m.Table.Denied || m.Column != nil && m.Column.Denied
	comment := m.Table.Comment
	if column := m.Column; column != nil {
		entry.Kind, comment = "column", column.Comment
		entry.matchedColumn = &matchedColumn{column.Name, column.Type, column.Nullable, catalog.ColumnKey(m.Table, column.Name), column.Extra}
	}
	if m.By == "comment" {
		entry.Comment = c.clip(comment, marks)
	}
	return entry
}
