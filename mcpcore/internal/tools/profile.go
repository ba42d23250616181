package tools

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/explore"
)

func profileTool() *tool {
	return &tool{
		name: "profile",
		description: "Use before filtering unfamiliar data. table: each column's nulls, range and commonest " +
			"values. value: where it is stored.",
		showsSchema: true,
		params: []param{
			{name: "table", kind: text},
			{name: "columns", kind: list, mayBeBlank: true, mayBeSingle: true},
			{name: "value", kind: text},
			{name: "tables", kind: list, mayBeBlank: true, mayBeSingle: true},
			dbParam(),
		},
		run: runProfile,
	}
}

type profileReply struct {
	Table    string `json:"table"`
	RowsRead int64  `json:"rowsRead"`
	Sampled  bool   `json:"sampled"`
	// size is given only for a sample.
	*size
	Hint string `json:"hint,omitempty"`
	cut
	Columns []columnProfile `json:"columns"`
}

type columnProfile struct {
	Name     string          `json:"name"`
	Masked   bool            `json:"masked,omitempty"`
	Denied   bool            `json:"denied,omitempty"`
	Nulls    *int64          `json:"nulls,omitempty"`
	Distinct *int64          `json:"distinct,omitempty"`
	Min      json.RawMessage `json:"min,omitempty"`
	Max      json.RawMessage `json:"max,omitempty"`
	// Top has pairs of a value and its count.
	Top      [][2]json.RawMessage `json:"top,omitempty"`
	Keys     []string             `json:"keys,omitempty"`
	MoreKeys bool                 `json:"moreKeys,omitempty"`
}

// A profileDetail is the room that one column gets.
type profileDetail struct{ valueBytes, topBytes, keyBytes int }

var (
	briefProfile = profileDetail{valueBytes: 48, topBytes: 130, keyBytes: 300}
	// fullProfile is for columns that were asked for by name.
	fullProfile = profileDetail{valueBytes: 200, topBytes: 1500, keyBytes: 3000}
)

func runProfile(ctx context.Context, c *call) (any, error) {
	table, tables := strings.TrimSpace(c.args.text("table")), c.args.texts("tables")
	value := strings.TrimSpace(c.args.text("value"))
	switch {
	case value != "" && table != "":
		return c.findValue(ctx, value, append(tables, table))
	case value != "":
		return c.findValue(ctx, value, tables)
	case table == "" && len(tables) == 1:
		table = tables[0]
	case table == "" || len(tables) > 0:
		return nil, invalid("Give one table to profile, or a value to look for.").
			WithHint("columns goes with table, and tables with value.")
	}
	return reading(ctx, c, func(ctx context.Context, lease *conns.Lease) (any, error) {
		found, snapshot, err := lease.Catalog().Describe(ctx, "", table)
		if err != nil {
			return nil, err
		}
		columns, err := chooseColumns(found, c.args.texts("columns"))
		if err != nil {
			return nil, err
		}
		profile, err := explore.ProfileOf(ctx, lease, found, columns)
		if err != nil {
			return nil, err
		}
		if found.RowsFiltered {
			c.warn(explore.FilteredRows)
		}
		c.trail.rows = profile.RowsRead
		return c.profileReply(snapshot.Short(found.Name), profile), nil
	})
}

// chooseColumns returns the columns of these names, or all if there is none.
func chooseColumns(table *engine.Table, typed []string) (columns []engine.Column, err error) {
	if len(typed) == 0 {
		return table.Columns, nil
	}
	for _, name := range typed {
		names := []string{name}
		if catalog.FindColumn(table, name) == nil {
			names = strings.Split(name, ",")
		}
		for _, name := range names {
			column := catalog.FindColumn(table, name)
			if column == nil {
				return nil, noSuchColumn(table, name)
			}
			if !slices.ContainsFunc(columns, func(c engine.Column) bool { return c.Name == column.Name }) {
				columns = append(columns, *column)
			}
		}
	}
	return columns, nil
}

func noSuchColumn(table *engine.Table, name string) error {
	err := engine.Errorf(engine.CodeNotFound, "%s has no column %.200q.", table.Name.Name, name)
	near := catalog.Nearest(name, table.Columns, func(c engine.Column) string { return c.Name })
	if len(near) == 0 {
		return err.WithHint("Leave columns out to see them all.")
	}
	return err.WithHint("Did you mean %s?", near[0].Name)
}

func (c *call) profileReply(table engine.Name, profile *explore.Profile) *profileReply {
	sampled := profile.Coverage != explore.AllRows
	reply := &profileReply{Table: table.String(), RowsRead: profile.RowsRead, Sampled: sampled}
	const caveat = "Every figure is of those rows alone, so rare values and the true range may be missed. " +
		"Use query for exact counts."
	switch profile.Coverage {
	case explore.Spread:
		reply.size = &size{&profile.Size.Rows, profile.Size.Estimate}
		reply.Hint = fmt.Sprintf("This is a sample of %d rows from across the table. %s", profile.RowsRead, caveat)
	case explore.FirstRows:
		reply.size = &size{RowCountIsEstimate: true}
		reply.Hint = fmt.Sprintf("There was no time to sample it all, so these are only its first %d rows. %s",
			profile.RowsRead, caveat)
	case explore.AllRows:
	}
	detail := briefProfile
	if len(c.args.list("columns")) > 0 {
		detail = fullProfile
	}
	budget := c.budget(reply)
	detail.topBytes, detail.keyBytes = min(detail.topBytes, budget.Left/4), min(detail.keyBytes, budget.Left/4)
	reply.Columns = takeClipped(budget, &reply.cut, profile.Columns, func(column explore.Column) columnProfile {
		return c.columnProfile(column, detail, &reply.cut)
	})
	reply.noteBudget(budget)
	return reply
}

func (c *call) columnProfile(column explore.Column, detail profileDetail, marks *cut) columnProfile {
	entry := columnProfile{Name: column.Name, Masked: column.Masked, Denied: column.Denied}
	if column.Masked || column.Denied {
		return entry
	}
	entry.Nulls = &column.Nulls
	if column.OnlyNulls {
		return entry
	}
	entry.Distinct = &column.Distinct
	entry.Min, entry.Max = c.cell(column.Min, detail.valueBytes, marks), c.cell(column.Max, detail.valueBytes, marks)
	top := column.Top[:min(len(column.Top), c.policy().MaxRows)]
	const fewValues = 10
	if detail == briefProfile && column.Distinct > fewValues {
		top = slices.DeleteFunc(slices.Clone(top), func(count explore.Count) bool { return count.Rows == 1 })
		top = top[:min(len(top), fewValues/2)]
	}
	topRoom := &encode.Budget{Left: detail.topBytes}
	entry.Top = takeClipped(topRoom, marks, top, func(count explore.Count) [2]json.RawMessage {
		return [2]json.RawMessage{c.cell(count.Value, detail.valueBytes, marks), encode.Marshal(count.Rows)}
	})
	entry.Keys = encode.Take(&encode.Budget{Left: detail.keyBytes}, column.Keys)
	entry.MoreKeys = column.MoreKeys || len(entry.Keys) < len(column.Keys)
	return entry
}

// cell returns a stored value in at most about limit bytes, or nil for NULL, and counts a cut in marks.
func (d *draft) cell(value engine.Value, limit int, marks *cut) json.RawMessage {
	if value.Kind == engine.Null {
		return nil
	}
	encoded, wasCut := encode.Cell(value, min(limit, d.policy().MaxCellBytes))
	if wasCut {
		marks.TruncatedCells++
	}
	return encoded
}
