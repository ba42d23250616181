package preview

import (
	"bytes"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
)

// maxKeptBytes bounds the memory of one reading.
const maxKeptBytes = 8 << 20

// A cell is the start of a value, with a digest of all of it, so that a change past the cut still shows.
type cell struct {
	engine.Value
	digest uint64
}

// A reading is an [engine.Sink] that keeps the rows of one of the preview's own queries.
type reading struct {
	seed              maphash.Seed
	maxRows, maxBytes int

	columns []string
	rows    [][]cell
	size    int
	// overflowed reports that there were more rows than it could keep.
	overflowed bool
}

func (r *reading) Columns(names []string) error {
	r.columns = slices.Clone(names)
	return nil
}

func (r *reading) Row(values []engine.Value) error {
	r.overflowed = len(r.rows) == r.maxRows || r.size > maxKeptBytes
	if r.overflowed {
		return engine.ErrStop
	}
	row := make([]cell, len(values))
	for i, v := range values {
		if v.Kind == engine.Array {
			v = engine.Value{Kind: engine.JSON, Bytes: encode.AppendValue(nil, v)}
		}
		kept := v.Bytes[:min(len(v.Bytes), r.maxBytes)]
		row[i] = cell{
			engine.Value{Kind: v.Kind, Bytes: bytes.Clone(kept), Omitted: v.Omitted + int64(len(v.Bytes)-len(kept))},
			maphash.Bytes(r.seed, v.Bytes),
		}
		const cellOverhead = 80
		r.size += len(kept) + cellOverhead
	}
	r.rows = append(r.rows, row)
	return nil
}

func (c cell) equal(other cell) bool {
	return c.digest == other.digest && c.Kind == other.Kind && c.Omitted == other.Omitted
}

// position returns where a column is among names, or -1. An exact spelling beats another case.
func position(names []string, column string) int {
	if i := slices.Index(names, column); i >= 0 {
		return i
	}
	return slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, column) })
}

// A keyTap passes the caller's own RETURNING columns on, and keeps the key columns that follow them.
type keyTap struct {
	keys  *reading
	width int
	// next is nil once it wants no more.
	next engine.Sink
}

func (t *keyTap) Columns(names []string) error {
	if own := names[:len(names)-t.width]; len(own) > 0 {
		return t.next.Columns(own)
	}
	t.next = nil
	return nil
}

func (t *keyTap) Row(values []engine.Value) error {
	own := len(values) - t.width
	enough := t.keys.Row(values[own:])
	if t.next != nil && t.next.Row(values[:own]) != nil {
		t.next = nil
	}
	if t.next != nil {
		return nil
	}
	return enough
}
