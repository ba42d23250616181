// Package preview shows what a write does to rows, by reading them before and after it inside its transaction.
// Its queries pass the same checks as a caller's, so a preview shows nothing that a query could not.
package preview

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
)

// ErrUnreadable is wrapped by a failure that is the preview's and not the statement's.
// The transaction must be rolled back, and may be tried again without a preview.
var ErrUnreadable = errors.New("the rows could not be read")

// Preview is what a statement did to the rows of its target.
type Preview struct {
	// Changes is nil if the rows cannot be shown. Missing then says why, unless the statement is not DML.
	Changes []Change
	Missing string
	// More reports that other rows may have changed too.
	More bool
	// Doubt, unless empty, is a sentence that says why Changes and the count of rows disagree.
	Doubt string
}

// The texts of [Preview.Missing].
const (
	notPlainDML      = "the statement is not plain DML on one existing table"
	hasNoKey         = " has no key that can be shown"
	tableTooLarge    = "the statement does not say which rows it changes, and the table is too large to compare"
	rowsTooLarge     = "the rows are too large to compare"
	changedMeanwhile = "another session changed the table at the same time"
)

// The texts of [Preview.Doubt].
const (
	keysLost       = "Some rows are not shown, because they could not be found again by their key."
	keysUnforeseen = "Some rows are not shown, because the database stored them under other keys than were foreseen."
	countDiffers   = "The changes do not add up to the count: some rows kept their values, " +
		"or the choice of rows varies from run to run."
)

// A Watch runs one statement, and the queries around it.
type Watch struct {
	lease   *conns.Lease
	dialect *engine.Dialect
	step    conns.Checked
	impact  impact.Impact
	seed    maphash.Seed

	method        method
	missing       string
	before, after *conns.Checked
	key           []string
	// moved are the parts of the key that the statement sets, and maskedSet the masked columns that it does.
	moved     []int
	maskedSet []string
}

// NewWatch prepares the queries. It must be called outside any transaction.
func NewWatch(ctx context.Context, lease *conns.Lease, step conns.Checked, im impact.Impact) (*Watch, error) {
	w := &Watch{lease: lease, dialect: lease.Conn.Dialect(), step: step, impact: im, seed: maphash.MakeSeed()}
	if im.Table == nil {
		if step.Kind == engine.KindWrite && step.Shape.ChangesRows {
			w.missing = notPlainDML
		}
		return w, nil
	}
	masked := func(column string) bool { return lease.Masked(im.Table.Name, column) }
	w.key = catalog.RowKey(im.Table)
	if w.key == nil || slices.ContainsFunc(w.key, masked) {
		w.missing = im.Table.Name.Name + hasNoKey
		return w, nil
	}
	assigned := assignedColumns(im.DML)
	for _, column := range im.Table.Columns {
		if masked(column.Name) && position(assigned, column.Name) >= 0 {
			w.maskedSet = append(w.maskedSet, column.Name)
		}
	}
	err := w.choose(ctx)
	if w.method == 0 {
		w.missing = ErrUnreadable.Error()
	}
	return w, err
}

// Exec runs the statement in tx, as [engine.Tx.Exec] does.
func (w *Watch) Exec(ctx context.Context, tx engine.Tx, sink engine.Sink) (engine.Result, Preview, error) {
	before, after, returned := w.newReading(w.before), w.newReading(w.after), w.newReading(w.after)
	if err := read(ctx, tx, w.before, before); err != nil {
		return engine.Result{}, Preview{}, err
	}
	if w.method == byReturning {
		sink = &keyTap{keys: returned, width: len(w.key), next: sink}
	}
	result, err := tx.Exec(ctx, w.step.Statement, sink)
	if w.method == byReturning && forbidsReturning(err) {
		err = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	switch {
	case err != nil || w.method == 0:
		return result, Preview{Missing: w.missing}, err
	case result.AffectedRows == 0:
		return result, Preview{Changes: []Change{}}, nil
	}
	if query := w.aim(before, returned); query != nil {
		if err := read(ctx, tx, query, after); err != nil {
			return result, Preview{}, err
		}
	}
	return result, w.compare(before, after, result.AffectedRows), nil
}

func (w *Watch) newReading(query *conns.Checked) *reading {
	r := &reading{seed: w.seed, maxBytes: w.lease.Database.Policy.MaxCellBytes}
	if query != nil {
		r.maxRows = query.MaxRows - 1
	}
	return r
}

func read(ctx context.Context, tx engine.Tx, query *conns.Checked, sink engine.Sink) error {
	if query == nil {
		return nil
	}
	stmt, sink := query.Reading(sink)
	_, err := tx.Exec(ctx, stmt, sink)
	if ownFault(err) {
		return fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	return err
}

// ownFault reports an error that comes from a query, and not from the connection or the clock.
func ownFault(err error) bool {
	codes := []engine.Code{engine.CodeSQL, engine.CodeRefused, engine.CodeInvalidArgument, engine.CodeNotFound}
	return slices.Contains(codes, conns.CodeOf(err))
}

// forbidsReturning reports an account that may insert but not read, or a table whose rules return nothing.
func forbidsReturning(err error) bool {
	failure, ok := errors.AsType[*engine.Error](err)
	return ok && slices.Contains([]string{"42501", "42000", "0A000"}, failure.SQLState)
}

// aim returns the query for the rows as they are after the statement, or nil if there are none to read.
func (w *Watch) aim(before, returned *reading) *conns.Checked {
	query, keys := *w.after, returned.rows
	switch w.method {
	case byValues:
		return &query
	case byTable:
		if before.overflowed {
			return nil
		}
		return &query
	case byCounter:
		query.Params, before.rows = []engine.Value{before.rows[0][0].Value}, nil
		return &query
	case byFilter:
		for _, row := range before.rows {
			keys = append(keys, w.newKeyOf(before, row))
		}
	}
	if len(keys) == 0 {
		return nil
	}
	query.Params = nil
	for i := range maxCandidates {
		for _, part := range keys[min(i, len(keys)-1)] {
			query.Params = append(query.Params, part.Value)
		}
	}
	return &query
}

func (w *Watch) compare(before, after *reading, affected int64) Preview {
	// These methods read a sample of the new rows on purpose.
	samples := w.method == byReturning || w.method == byCounter
	switch {
	case w.method == byTable && (before.overflowed || after.overflowed):
		return Preview{Missing: tableTooLarge}
	case after.overflowed && !samples, w.method == byValues && before.overflowed:
		return Preview{Missing: rowsTooLarge}
	}
	changed, lost := w.pairs(before, after)
	onlyAdds := w.impact.DML.OnlyInserts() && len(w.impact.Triggers) == 0
	if onlyAdds && int64(len(changed)) > affected {
		return Preview{Missing: changedMeanwhile}
	}
	columns := after.columns
	if columns == nil {
		columns = before.columns
	}
	p := Preview{Changes: []Change{}}
	for _, pair := range changed[:min(len(changed), MaxChanges)] {
		p.Changes = append(p.Changes, w.change(columns, pair))
	}
	p.More = len(changed) > MaxChanges || lost > 0 || w.unwatched(before, after, int64(len(changed)), affected)
	p.Doubt = w.doubt(p, after, len(changed), lost, affected)
	return p
}

// doubt explains any list of changes that is shorter than the count and than a full list would be.
func (w *Watch) doubt(p Preview, after *reading, changed, lost int, affected int64) string {
	if w.foundEachGivenRow(after) {
		affected = min(affected, int64(len(givenRows(w.impact.DML))))
	}
	short := int64(changed) < min(affected, MaxChanges)
	switch {
	case lost > 0:
		return keysLost
	case short && w.method != byFilter && w.impact.DML.OnlyInserts():
		return keysUnforeseen
	case short, w.method == byFilter && !p.More && int64(changed) != affected:
		return countDiffers
	default:
		return ""
	}
}

// foundEachGivenRow reports an upsert whose rows were all read, though some servers count an updated one twice.
func (w *Watch) foundEachGivenRow(after *reading) bool {
	d := w.impact.DML
	return w.method == byValues && !d.OnlyInserts() && len(givenRows(d)) <= min(maxCandidates, len(after.rows))
}

// unwatched reports whether the statement may have changed rows that were not read.
func (w *Watch) unwatched(before, after *reading, changed, affected int64) bool {
	d := w.impact.DML
	switch {
	case w.method == byTable, w.foundEachGivenRow(after):
		return false
	case before.overflowed || w.method == byFilter && d.Deletes():
		// A statement that takes only some of its matches, as UPDATE TOP does, may take those that were not watched.
		return changed < affected
	default:
		return int64(max(len(before.rows), len(after.rows))) < affected
	}
}
