package load

import (
	"context"
	"errors"
	"hash/maphash"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// The bounds of one statement.
const (
	batchBytes = 1 << 20
	batchRows  = 1000
	// batchValues is for a statement with markers, and bulkValues for the engine's bulk path.
	batchValues = 10_000
	bulkValues  = 20_000
)

// A batch is the rows of one statement.
type batch struct {
	// values has the rows one after another. Their bytes are in data.
	values []engine.Value
	data   []byte
	lines  []int64
	// keys has the hash of each row's key, where a statement must not meet a row twice.
	keys map[uint64]bool
}

// Rows returns a number of rows that the load surely changes, if it succeeds.
func (p *Plan) Rows() int64 { return p.rows }

// Send has exec run a statement for each batch of rows, while the next is being read. It returns the rows changed.
// Unwatched says that nobody needs to find the rows in the text of the statements.
func (p *Plan) Send(ctx context.Context, unwatched bool,
	exec func(conns.Checked) (engine.Result, error)) (changed int64, err error) {
	bulk := p.form.Bulk && unwatched
	search := p.suspects
	p.Sent, p.suspects = 0, nil
	err = p.eachBatch(ctx, bulk, search, func(b *batch) error {
		step, err := p.statement(b, bulk)
		if err != nil {
			return err
		}
		result, err := exec(step)
		if err != nil {
			p.suspect(b, err)
			return err
		}
		if p.Update != nil {
			result.AffectedRows = int64(len(b.lines)) // Some servers count a row twice if it was updated.
		}
		changed += result.AffectedRows
		p.Sent += int64(len(b.lines))
		if search == nil {
			p.options.Progress(p.Sent)
		}
		return nil
	})
	if err == nil && search != nil {
		err = errNotFoundAgain
	}
	return changed, err
}

// Check reads all the rows, and sends none.
func (p *Plan) Check(ctx context.Context) error {
	return p.eachBatch(ctx, true, nil, func(b *batch) error {
		p.Sent += int64(len(b.lines))
		return nil
	})
}

func (p *Plan) statement(b *batch, bulk bool) (conns.Checked, error) {
	step := p.Steps[len(p.Steps)-1]
	if bulk {
		step.Bulk, step.Params = true, b.values
		return step, nil
	}
	sql, bound := p.compose(b.values)
	shape, err := sqlscan.Parse(sql, p.dialect)
	if err == nil {
		shape, err = sqlscan.Bind(shape, p.dialect, len(bound.Params))
	}
	if err != nil {
		return step, err
	}
	step.Shape, step.SQL = shape, p.form.Prefix+shape.SQL
	step.Params, step.ParamTypes = bound.Params, bound.ParamTypes
	return step, nil
}

func (p *Plan) mostRows(bulk bool) int {
	if bulk {
		return max(1, bulkValues/len(p.Columns))
	}
	most := min(batchRows, min(batchValues, p.syntax.MaxParams)/len(p.Columns))
	if p.form.MaxRows > 0 {
		most = min(most, p.form.MaxRows)
	}
	return max(1, most)
}

// eachBatch fills batches on a goroutine of its own, which has ended when it returns.
func (p *Plan) eachBatch(ctx context.Context, bulk bool, search *suspects, use func(*batch) error) error {
	const batches = 3
	ctx, cancel := context.WithCancel(ctx)
	f := &filler{
		Plan: p, search: search, most: p.mostRows(bulk), seed: maphash.MakeSeed(),
		full: make(chan *batch, batches), free: make(chan *batch, batches),
	}
	for range batches {
		f.free <- &batch{values: make([]engine.Value, 0, f.most*len(p.Columns)), keys: map[uint64]bool{}}
	}
	var failure error
	var fault any
	go func() {
		defer close(f.full)
		defer func() { fault = recover() }()
		failure = f.run(ctx)
	}()
	defer func() {
		cancel()
		for range f.full { //nolint:revive // It only waits.
		}
	}()
	for b := range f.full {
		if err := use(b); err != nil {
			return err
		}
		f.free <- b
	}
	if fault != nil {
		panic(fault) // Here the call's supervisor sees it.
	}
	return failure
}

// A filler converts the rows of the source, and deals them into batches.
type filler struct {
	*Plan
	search     *suspects
	most       int
	seed       maphash.Seed
	full, free chan *batch
	batch      *batch
}

func (f *filler) run(ctx context.Context) error {
	f.batch = <-f.free
	err := f.reader.source.each(ctx, func(line int64, row []engine.Value) error {
		if f.search != nil && line > f.search.last {
			return engine.ErrStop
		}
		if len(f.batch.lines) >= f.most || len(f.batch.data) >= batchBytes || f.search.splitsAt(line, f.batch) {
			if err := f.pass(ctx); err != nil {
				return err
			}
		}
		err := f.add(ctx, line, row)
		if errors.Is(err, errKeyRepeated) {
			if err = f.pass(ctx); err == nil {
				err = f.add(ctx, line, row)
			}
		}
		return err
	})
	if err == nil && len(f.batch.lines) > 0 {
		f.full <- f.batch
	}
	return err
}

// pass hands the batch on, and takes an empty one.
func (f *filler) pass(ctx context.Context) error {
	f.full <- f.batch
	select {
	case <-ctx.Done():
		return ctx.Err()
	case b := <-f.free:
		b.values, b.data, b.lines = b.values[:0], b.data[:0], b.lines[:0]
		if cap(b.data) > 4*batchBytes {
			b.data = nil
		}
		clear(b.keys)
		f.batch = b
		return nil
	}
}

var errKeyRepeated = errors.New("the batch has a row with this key")

func (f *filler) add(ctx context.Context, line int64, row []engine.Value) error {
	b, first := f.batch, len(f.batch.values)
	for _, c := range f.converters {
		data, kind, err := c.convert(ctx, b.data, &row[c.place])
		if err != nil {
			return c.source.place(err, line, c.column.Name, c.show(row[c.place]))
		}
		b.values = append(b.values, engine.Value{Kind: kind, Bytes: data[len(b.data):len(data):len(data)]})
		b.data = data
	}
	if f.Key != nil {
		key := f.keyOf(b.values[first:])
		if b.keys[key] {
			b.values = b.values[:first]
			return errKeyRepeated
		}
		b.keys[key] = true
	}
	b.lines = append(b.lines, line)
	return nil
}

func (f *filler) keyOf(row []engine.Value) (key uint64) {
	for i, value := range row {
		if slices.Contains(f.Key, f.Columns[i].Name) {
			key = key*31 + maphash.Bytes(f.seed, value.Bytes)
		}
	}
	return key
}
