package write

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
)

// A Span is a run of a script's steps, with the indexes and the lines at which its first and its last begin.
type Span struct {
	First, Last         int
	FirstLine, LastLine int
}

// Remains says what has persisted of a script.
type Remains struct {
	// Kept are the steps that were committed, and Undone those that the script itself rolled back.
	// Both leave out runs of steps that change nothing.
	Kept, Undone []Span
	// Doubtful, unless nil, are steps that may or may not have been committed.
	Doubtful *Span
	// Untransacted, unless zero, is the line from which a rollback left changes in tables that are not transactional.
	Untransacted int
}

// Nothing reports that no step that came to its end has left anything.
func (r *Remains) Nothing() bool {
	return len(r.Kept) == 0 && r.Doubtful == nil && r.Untransacted == 0
}

// Add returns the spans with one more, which joins the last if it follows that.
func (s Span) Add(spans []Span) []Span {
	if last := len(spans) - 1; last >= 0 && spans[last].Last+1 == s.First {
		spans[last].Last, spans[last].LastLine = s.Last, s.LastLine
		return spans
	}
	return append(spans, s)
}

// A ledger follows what becomes of a script's steps.
type ledger struct {
	Remains
	pending pendingSteps
	// idle, unless nil, are committed steps that changed nothing. They count only between others that did.
	idle *Span
	// keptRows were committed, and counted are those of all the DML that has run.
	keptRows, counted int64
}

// pendingSteps are those since the last commit or rollback.
type pendingSteps struct {
	span    *Span
	changes bool
	rows    int64
	// savepoints has the value of rows at each savepoint.
	savepoints map[string]int64
}

func (p *pendingSteps) add(step *script.Step, rows int64) {
	if p.span == nil {
		p.span = &Span{First: step.Index, FirstLine: step.Line}
	}
	p.span.Last, p.span.LastLine = step.Index, step.Line
	p.changes = p.changes || step.Changes()
	if !step.Session {
		p.rows += rows
	}
}

// note adds a step that has run in the open transaction.
func (l *ledger) note(step *script.Step, rows int64) {
	p := &l.pending
	p.add(step, rows)
	switch {
	case step.Role == script.Savepoint && p.savepoints == nil:
		p.savepoints = map[string]int64{step.Savepoint: p.rows}
	case step.Role == script.Savepoint:
		p.savepoints[step.Savepoint] = p.rows
	case step.Role == script.Rewind:
		p.rows = p.savepoints[step.Savepoint]
	case step.Kind == engine.KindWrite && !step.Session:
		l.counted += rows
	}
}

// keep says that the pending steps have been committed.
func (l *ledger) keep() {
	switch p := l.pending; {
	case p.span == nil:
	case !p.changes && l.idle != nil:
		l.idle.Last, l.idle.LastLine = p.span.Last, p.span.LastLine
	case !p.changes:
		l.idle = p.span
	default:
		if l.idle != nil {
			p.span.First, p.span.FirstLine = l.idle.First, l.idle.FirstLine
		}
		l.Kept, l.idle = p.span.Add(l.Kept), nil
		l.keptRows += p.rows
	}
	l.pending = pendingSteps{}
}

// drop says that the script has rolled the pending steps back.
func (l *ledger) drop() {
	if l.pending.changes {
		l.Undone = l.pending.span.Add(l.Undone)
	}
	l.pending, l.idle = pendingSteps{}, nil
}

// doubt notes a failure after which the fate of the pending steps is not known.
func (l *ledger) doubt(err error) {
	if conns.CodeOf(err) == engine.CodeOutcomeUnknown && l.pending.changes {
		l.Doubtful = l.pending.span
	}
}

// firstLine returns the line of the first step that a rollback is to take back.
func (l *ledger) firstLine(failed *script.Step) int {
	switch {
	case l.pending.span != nil:
		return l.pending.span.FirstLine
	case failed != nil:
		return failed.Line
	default:
		return 1
	}
}
