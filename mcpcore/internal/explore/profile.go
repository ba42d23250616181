package explore

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
)

const (
	// A table is read whole up to exactRows, and else about sampleRows of it. The cells bound those for a wide table.
	exactRows, exactCells   = 50_000, 1_500_000
	sampleRows, sampleCells = 20_000, 300_000
	// maxReadBytes bounds one reading, after which a smaller sample is taken.
	maxReadBytes = 64 << 20
	// maxComparedBytes is the longest text that every server compares in full when it groups.
	maxComparedBytes = 1000
)

// Coverage says which rows a profile is made of.
type Coverage int

// The coverages.
const (
	AllRows   Coverage = iota
	Spread             // a sample from across the table
	FirstRows          // all that could be had in time
)

// A Profile sums up the rows that were read. None of its columns' figures is scaled to the whole table.
type Profile struct {
	RowsRead int64
	Coverage Coverage
	// Size is that of the table. It is zero with [FirstRows].
	Size    engine.RowCount
	Columns []Column
}

// A Column is the profile of one column.
type Column struct {
	Name string
	// A column that is masked or denied has no figures, and one with OnlyNulls has no other.
	Masked, Denied, OnlyNulls bool
	Nulls, Distinct           int64
	// Min and Max are Null for values that have no order.
	Min, Max engine.Value
	Top      []Count
	// Keys are the paths inside JSON, the commonest first. MoreKeys says that there may be others.
	Keys     []string
	MoreKeys bool
}

type profiler struct {
	session
	table *engine.Table
	from  string
	// read are the columns that may be read, and list is the SQL that selects them.
	read    []readColumn
	list    string
	tallies []*tally
	// rowsRead and bytesRead are of the reading in progress.
	rowsRead  int64
	bytesRead int
}

type readColumn struct {
	name  string
	class class
}

func (s session) newProfiler(table *engine.Table) *profiler {
	return &profiler{session: s, table: table, from: s.dialect.QuoteName(table.Name)}
}

// errTooMuch ends a reading that is past its bounds.
var errTooMuch = errors.New("the rows are too large to be profiled; name fewer columns")

// ProfileOf profiles these columns of a table or a view.
func ProfileOf(ctx context.Context, lease *conns.Lease, table *engine.Table, columns []engine.Column,
) (*Profile, error) {
	p := newSession(lease).newProfiler(table)
	masked, err := p.masked(ctx, table)
	if err != nil {
		return nil, err
	}
	profile := &Profile{Columns: make([]Column, len(columns))}
	var figures []*Column
	for i, column := range columns {
		isMasked := slices.Contains(masked, column.Name)
		profile.Columns[i] = Column{Name: column.Name, Masked: isMasked, Denied: column.Denied}
		if !isMasked && !column.Denied {
			p.read = append(p.read, readColumn{column.Name, classOf(&column)})
			figures = append(figures, &profile.Columns[i])
		}
	}
	p.list = p.selectList()
	if err := p.readRows(ctx, profile); err != nil {
		return nil, err
	}
	profile.RowsRead = p.rowsRead
	for i, t := range p.tallies {
		t.fill(figures[i])
	}
	if profile.Coverage == AllRows {
		profile.Size = engine.RowCount{Rows: p.rowsRead}
		err = p.collate(ctx, figures)
	}
	return profile, err
}

func (p *profiler) selectList() string {
	if len(p.read) == 0 {
		return "1 AS one"
	}
	items := make([]string, len(p.read))
	for i, column := range p.read {
		items[i] = p.dialect.Quote(column.name)
		if column.class == classBulk {
			items[i] = "CASE WHEN " + items[i] + " IS NOT NULL THEN 1 END"
		}
	}
	return strings.Join(items, ", ")
}

// readRows tallies all rows or a sample. It asks the table itself, since statistics may be stale or absent.
func (p *profiler) readRows(ctx context.Context, profile *Profile) error {
	width := max(len(p.read), 1)
	mostExact, wanted := min(exactRows, exactCells/width), min(sampleRows, sampleCells/width)
	first := p.firstRows(mostExact+1, "1 AS one FROM "+p.from)
	atLeast, err := p.count(ctx, "SELECT COUNT(*) FROM ("+first+") head_rows")
	if err != nil {
		return err
	}
	if atLeast <= int64(mostExact) {
		err = p.tallyAll(ctx)
		if !errors.Is(err, errTooMuch) {
			return err
		}
		wanted = min(wanted, int(p.rowsRead/2)+1)
	}
	sampling, cancel := withShare(ctx, 0.75)
	defer cancel()
	profile.Coverage = Spread
	profile.Size, err = p.sample(sampling, wanted, p.byPages, p.byWindows, p.byScan)
	if !timedOut(err) && !errors.Is(err, errors.ErrUnsupported) || !p.canGoOn(ctx) {
		return err
	}
	profile.Coverage, profile.Size = FirstRows, engine.RowCount{}
	err = p.tally(ctx, query{sql: p.firstRows(wanted, p.list+" FROM "+p.from)})
	if errors.Is(err, errTooMuch) {
		return nil
	}
	return err
}

// tallyAll reads the whole table. If that is too much, it tries without the values of long binary columns.
func (p *profiler) tallyAll(ctx context.Context) error {
	err := p.tally(ctx, query{sql: "SELECT " + p.list + " FROM " + p.from})
	if !errors.Is(err, errTooMuch) {
		return err
	}
	for i, t := range p.tallies {
		if t.class == classBytes && t.longest > maxComparedBytes {
			p.read[i].class = classBulk
		}
	}
	lighter := p.selectList()
	if lighter == p.list {
		return err
	}
	p.list = lighter
	return p.tallyAll(ctx)
}

// A query is SQL with its values.
type query struct {
	sql    string
	params []engine.Value
}

// tally starts afresh, and adds the rows of the queries.
func (p *profiler) tally(ctx context.Context, queries ...query) error {
	p.rowsRead, p.bytesRead, p.tallies = 0, 0, nil
	for _, column := range p.read {
		p.tallies = append(p.tallies, newTally(column.class))
	}
	for _, q := range queries {
		if err := p.each(ctx, q.sql, q.params, p.addRow); err != nil {
			return err
		}
		if p.full() {
			return errTooMuch
		}
	}
	return nil
}

func (p *profiler) addRow(values []engine.Value) error {
	p.rowsRead++
	for i, t := range p.tallies {
		t.add(values[i])
		p.bytesRead += len(values[i].Bytes) + int(values[i].Omitted) + 8*len(values[i].Items)
	}
	if p.full() {
		return engine.ErrStop
	}
	return nil
}

func (p *profiler) full() bool {
	return p.bytesRead > maxReadBytes || p.rowsRead*int64(len(p.tallies)) > 2*exactCells
}

func (t *tally) fill(c *Column) {
	c.Nulls = t.nulls
	if t.class == classBulk {
		c.OnlyNulls = true
		return
	}
	c.Distinct, c.Top = int64(len(t.counts)), t.top()
	c.Keys, c.MoreKeys = t.keys.paths(), t.keys.incomplete
	if t.keys.counts == nil {
		c.Min, c.Max = t.least, t.greatest
	}
}
