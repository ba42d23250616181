package explore

import (
	"context"
	"errors"
	"math/big"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/resolve"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqltree"
)

// maxPosition leaves room to count on from any position.
const maxPosition = 1 << 63

// A keySpace numbers the possible values of a key, in their order.
type keySpace interface {
	position(key engine.Value) uint64
	// key returns the SQL for the least key at a position, and adds any parameter to q.
	key(position uint64, q *query) string
}

// keysToSampleBy returns the SQL of what every row has, and can be found by through an index.
func (p *profiler) keysToSampleBy(ctx context.Context) (keys []string) {
	names := leadingColumns(p.table)
	if p.table.Kind == engine.View {
		names = p.keysOfView(ctx)
	}
	if rowKey := p.dialect.Exploring.RowKey; rowKey != "" && p.table.Kind == engine.BaseTable {
		keys = append(keys, rowKey)
	}
	const mostTried = 2
	for _, name := range names[:min(len(names), mostTried)] {
		keys = append(keys, p.dialect.Quote(name))
	}
	return keys
}

// leadingColumns names the first column of each unique index that has every row, the primary key's first.
func leadingColumns(table *engine.Table) (names []string) {
	for _, index := range table.Indexes {
		if !index.Unique || index.Invalid || index.Where != "" || index.Method != "" || len(index.Columns) == 0 {
			continue
		}
		name := index.Columns[0]
		column := catalog.FindColumn(table, name)
		switch {
		case index.Primary:
			names = slices.Insert(names, 0, name)
		case column != nil && !column.Nullable:
			names = append(names, name)
		}
	}
	return names
}

// keysOfView names the columns in which a view that only picks from one table shows a key of that table.
func (p *profiler) keysOfView(ctx context.Context) (names []string) {
	lookup := resolve.InCatalog(p.lease.Catalog())
	views := resolve.Views{Dialect: p.dialect, Lookup: func(*engine.Table) resolve.Lookup { return lookup }}
	view, err := views.Definition(ctx, p.table)
	if err != nil || view == nil || len(view.Sources) != 1 || !onlyPicks(view.Tree) ||
		view.Output.Placed != len(p.table.Columns) {
		return nil
	}
	for i, column := range p.table.Columns {
		origins := view.Output.Columns[i].Origins()
		if len(origins) == 1 && slices.Contains(leadingColumns(origins[0].Table), origins[0].Column.Name) {
			names = append(names, column.Name)
		}
	}
	return names
}

// onlyPicks reports whether a condition on a query's result can be applied to its table instead.
func onlyPicks(tree *sqltree.Tree) bool {
	picks := true
	sqltree.Inspect(tree.Root, func(n sqltree.Node) bool {
		switch n := n.(type) {
		case *sqltree.Query:
			picks = picks && !n.Limited
		case *sqltree.Select:
			picks = picks && !n.Distinct && !n.Limited && n.GroupBy == nil && n.DistinctOn == nil
		case *sqltree.Call:
			picks = picks && !n.Windowed
		case *sqltree.SetOp:
			picks = false
		}
		return picks
	})
	return picks
}

// findSpace returns the space of a key, and the stretch from its least value to its greatest.
func (p *profiler) findSpace(ctx context.Context, key string) (keySpace, stretch, error) {
	const examples = 200
	var ends [2][][]engine.Value
	for i, order := range []string{"", " DESC"} {
		rows, err := p.rows(ctx, p.firstRows(examples, key+" FROM "+p.from+" ORDER BY "+key+order))
		if err != nil || len(rows) == 0 {
			return nil, stretch{}, errors.Join(err, errors.ErrUnsupported)
		}
		ends[i] = rows
	}
	least, greatest := ends[0][0][0], ends[1][0][0]
	var space keySpace
	switch {
	case least.Kind == engine.Int && greatest.Kind == engine.Int:
		space = numberSpace{bigInt(least)}
	case least.Kind == engine.Text && greatest.Kind == engine.Text:
		space = newTextSpace(least.String(), greatest.String(), slices.Concat(slices.Concat(ends[:]...)...))
	default:
		return nil, stretch{}, errors.ErrUnsupported
	}
	first, last := space.position(least), space.position(greatest)
	if first >= last || last >= maxPosition {
		return nil, stretch{}, errors.ErrUnsupported
	}
	return space, stretch{first, last + 1}, nil
}

// A numberSpace counts whole numbers from the least.
type numberSpace struct{ least *big.Int }

func bigInt(v engine.Value) *big.Int {
	n, ok := new(big.Int).SetString(v.String(), 10)
	if !ok {
		return new(big.Int)
	}
	return n
}

func (s numberSpace) position(key engine.Value) uint64 {
	offset := new(big.Int).Sub(bigInt(key), s.least)
	if !offset.IsUint64() {
		return maxPosition
	}
	return offset.Uint64()
}

func (s numberSpace) key(position uint64, _ *query) string {
	return new(big.Int).Add(s.least, new(big.Int).SetUint64(position)).String()
}

// A textSpace reads the characters after a common prefix as the digits of a number.
// It may fit the keys badly. The checks of a [windowSampler] then turn it down.
type textSpace struct {
	prefix string
	// digits are the letters and numerals that the keys use, in order, and places is how many of them count.
	digits []rune
	places int
}

func newTextSpace(least, greatest string, examples []engine.Value) textSpace {
	first, last := []rune(least), []rune(greatest)
	common := 0
	for common < min(len(first), len(last)) && first[common] == last[common] {
		common++
	}
	s := textSpace{prefix: string(first[:common]), digits: []rune("0123456789")}
	// Places end at the first mark, such as the dash of a UUID, whose order depends on the collation.
	for _, example := range examples {
		digits := s.digitsOf(example)
		s.digits, s.places = append(s.digits, digits...), max(s.places, len(digits))
	}
	slices.Sort(s.digits)
	s.digits = slices.Compact(s.digits)
	fitting := 0
	for room := uint64(maxPosition); room >= uint64(len(s.digits)); room /= uint64(len(s.digits)) {
		fitting++
	}
	s.places = min(s.places, fitting)
	return s
}

func (s textSpace) digitsOf(key engine.Value) []rune {
	rest := strings.TrimPrefix(key.String(), s.prefix)
	isMark := func(r rune) bool { return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	if end := strings.IndexFunc(rest, isMark); end >= 0 {
		rest = rest[:end]
	}
	return []rune(rest)
}

func (s textSpace) position(key engine.Value) (position uint64) {
	digits := s.digitsOf(key)
	for place := range s.places {
		position *= uint64(len(s.digits))
		if place < len(digits) {
			digit, _ := slices.BinarySearch(s.digits, digits[place])
			position += uint64(min(digit, len(s.digits)-1)) //nolint:gosec // an index is not negative
		}
	}
	return position
}

func (s textSpace) key(position uint64, q *query) string {
	base, digits := uint64(len(s.digits)), make([]rune, s.places)
	for place := s.places - 1; place >= 0; place-- {
		digits[place] = s.digits[position%base]
		position /= base
	}
	text := strings.TrimRight(string(digits), "0")
	if position > 0 {
		text = strings.Repeat(string(s.digits[base-1]), 2*s.places) // the position after the last
	}
	q.params = append(q.params, engine.TextValue(s.prefix+text))
	return "?"
}
