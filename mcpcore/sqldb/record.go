package sqldb

import (
	"strconv"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Record is a row of [Session.Each], valid until visit returns. What its methods return may be kept.
type Record []engine.Value

// Text returns column i as text, which is empty for NULL and for a column that the row lacks.
func (r Record) Text(i int) string {
	if i >= len(r) {
		return ""
	}
	return r[i].String()
}

// Optional returns column i as text, or nil for NULL.
func (r Record) Optional(i int) *string {
	if i >= len(r) || r[i].Kind == engine.Null {
		return nil
	}
	return new(r.Text(i))
}

// Int returns column i as a whole number, which is zero for NULL and for anything else.
func (r Record) Int(i int) int64 {
	n, _ := strconv.ParseInt(r.Text(i), 10, 64)
	return n
}

// Bool reports whether column i is true, 1, "Y" or "YES".
func (r Record) Bool(i int) bool {
	switch r.Text(i) {
	case "true", "1", "Y", "YES":
		return true
	default:
		return false
	}
}

// Name returns the schema in column i and the name in the column after it.
func (r Record) Name(i int) engine.Name { return engine.Name{Schema: r.Text(i), Name: r.Text(i + 1)} }
