package explore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const (
	pilotWindows, sampleWindows = 100, 500
	// A query has at most so many windows, and so many columns in all of them.
	windowsPerQuery, columnsPerQuery = 100, 10_000
	// The keys are cut into so many cells, for so many rounds, to find the gaps between them.
	gapCells, gapRounds = 16, 6
	// With a row for this share of the possible keys, no great clump of rows can lie between two windows.
	denseShare = 0.05
)

// A stretch is the positions in a [keySpace] from start up to end.
type stretch struct{ start, end uint64 }

func (s stretch) length() float64 { return float64(s.end - s.start) }

func totalLength(stretches []stretch) (total float64) {
	for _, s := range stretches {
		total += s.length()
	}
	return total
}

// A windowSampler reads all rows in narrow ranges of an indexed key, which are spread evenly over the keys in use.
// Taking the rows that follow a random key would favour those after a gap.
type windowSampler struct {
	*profiler
	key   string
	space keySpace
	// used are the stretches that have keys.
	used []stretch
}

// byWindows samples by a key, unless its values are too uneven for that.
func (p *profiler) byWindows(ctx context.Context) (sampler, error) {
	err := errors.ErrUnsupported
	for _, key := range p.keysToSampleBy(ctx) {
		w := &windowSampler{profiler: p, key: key}
		var size engine.RowCount
		size, err = w.prepare(ctx)
		if err == nil || timedOut(err) || !p.canGoOn(ctx) {
			return sampler{size, w.queries}, err
		}
	}
	return sampler{}, err
}

func (w *windowSampler) prepare(ctx context.Context) (size engine.RowCount, err error) {
	var all stretch
	w.space, all, err = w.findSpace(ctx, w.key)
	if err != nil {
		return size, err
	}
	w.used = []stretch{all}
	if err := w.dropGaps(ctx); err != nil {
		return size, err
	}
	var fullest, total int64
	size, err = pilot(pilotRows, func(share float64) (int64, error) {
		rows, err := w.ask(ctx, "COUNT(*)", w.windows(pilotWindows, share))
		fullest, total = 0, 0
		for _, count := range rows {
			fullest, total = max(fullest, whole(count)), total+whole(count)
		}
		return total, err
	})
	switch {
	case err != nil:
		return size, err
	case fullest > 8*total/pilotWindows:
		return size, errors.ErrUnsupported
	case float64(size.Rows) >= denseShare*totalLength(w.used):
		return size, nil
	default:
		return size, w.confirm(ctx, size.Rows)
	}
}

// confirm checks against the table's statistics that windows over sparse keys miss no clump of rows.
func (w *windowSampler) confirm(ctx context.Context, estimate int64) error {
	name := w.table.Name
	counts, err := w.lease.Conn.RowCounts(ctx, engine.Scope{Schema: name.Schema, Table: name.Name})
	if err != nil {
		return err
	}
	if ratio := float64(counts[name].Rows) / float64(estimate); ratio < 0.75 || ratio > 1.2 {
		return errors.ErrUnsupported
	}
	return nil
}

// dropGaps shrinks the stretches to the keys in them, for as long as that finds great gaps.
func (w *windowSampler) dropGaps(ctx context.Context) error {
	for range gapRounds {
		before, cells := totalLength(w.used), w.cells()
		firsts, err := w.ask(ctx, "MIN("+w.key+")", cells)
		if err != nil {
			return err
		}
		lasts, err := w.ask(ctx, "MAX("+w.key+")", cells)
		if err != nil {
			return err
		}
		w.used = nil
		for i, cell := range cells {
			if firsts[i].Kind == engine.Null {
				continue
			}
			first, last := w.space.position(firsts[i]), w.space.position(lasts[i])
			if first < cell.start || last >= cell.end || first > last {
				return errors.ErrUnsupported // the server orders these keys in another way
			}
			w.used = append(w.used, stretch{first, last + 1})
		}
		if totalLength(w.used) > before/2 {
			break
		}
	}
	return nil
}

func (w *windowSampler) cells() (cells []stretch) {
	width := uint64(totalLength(w.used)/gapCells) + 1
	for _, s := range w.used {
		for ; s.end-s.start > width; s.start += width {
			cells = append(cells, stretch{s.start, s.start + width})
		}
		cells = append(cells, s)
	}
	return cells
}

// windows divides the keys into about count equal parts, and takes the same share of each, at a random place.
func (w *windowSampler) windows(count int, share float64) (windows []stretch) {
	total := totalLength(w.used)
	for _, s := range w.used {
		parts := math.Ceil(float64(count) * s.length() / total)
		stride := s.length() / parts
		at := func(offset float64) uint64 { return min(s.start+uint64(math.Ceil(offset)), s.end) }
		for part := range int(parts) {
			start := (float64(part) + rand.Float64()*(1-share)) * stride //nolint:gosec // a sample needs no secrecy
			window := stretch{at(start), at(start + share*stride)}
			if window.start < window.end {
				windows = append(windows, window)
			}
		}
	}
	return windows
}

// ask returns the value of an aggregate in each of the stretches.
func (w *windowSampler) ask(ctx context.Context, aggregate string, stretches []stretch) ([]engine.Value, error) {
	answers := make([]engine.Value, len(stretches))
	for _, q := range w.union(stretches, func(i int) string { return fmt.Sprintf("%d, %s", i, aggregate) }) {
		rows, err := w.rows(ctx, q.sql, q.params...)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			answers[whole(row[0])] = row[1]
		}
	}
	return answers, nil
}

func (w *windowSampler) queries(share float64) []query {
	return w.union(w.windows(sampleWindows, share), func(int) string { return w.list })
}

// union selects from each stretch by itself, since a planner may answer a long OR with a scan.
func (w *windowSampler) union(stretches []stretch, list func(i int) string) (queries []query) {
	const form = "SELECT %s FROM %s WHERE %s >= %s AND %[3]s < %[5]s"
	next := 0
	perQuery := min(windowsPerQuery, columnsPerQuery/(len(w.table.Columns)+1)+1)
	for batch := range slices.Chunk(stretches, perQuery) {
		var q query
		selects := make([]string, len(batch))
		for i, s := range batch {
			start, end := w.space.key(s.start, &q), w.space.key(s.end, &q)
			selects[i] = fmt.Sprintf(form, list(next), w.from, w.key, start, end)
			next++
		}
		q.sql = strings.Join(selects, " UNION ALL ")
		queries = append(queries, q)
	}
	return queries
}
