package write

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

const uncountable = "updates or deletes rows that cannot be counted beforehand"

// A Question is a job that waits for a person. Nothing of it has persisted, and it holds no lock.
type Question struct {
	// Reasons is empty when the only reason is that every write is asked about.
	Reasons []Reason
	// Untried, unless empty, is a sentence that says why the job's rows are not known.
	Untried string
	Terms   Terms
}

// A Reason completes a sentence about a step.
type Reason struct {
	Step int
	Why  string
}

// Terms are what must still be true of a job when it runs with approval.
type Terms struct {
	// Counts are the rows of each step, or nil if the job was not tried.
	Counts []int64
	// Overwritten are the rows that each updated or deleted by any route.
	Overwritten []int64
}

func (p *plan) needsConsent() bool {
	return p.policy.ConfirmWrites != settings.ConfirmNever && p.Approved == nil
}

// runOrAsk runs a job that needs no approval, and returns a question about any other.
func (p *plan) runOrAsk(ctx context.Context) (*Outcome, error) {
	irrevocable := p.irrevocable()
	var reasons []Reason
	for i, im := range p.impacts {
		why := cmp.Or(im.Destructive, im.Uncounted).String()
		if why == "" && irrevocable != "" {
			why = uncountable
		}
		if why != "" && (im.Overwrites || im.Destructive.Applies()) {
			reasons = append(reasons, Reason{i, why})
		}
	}
	asks := len(reasons) > 0 || p.policy.ConfirmWrites == settings.ConfirmAlways
	untried := func(why string) (*Outcome, error) {
		return &Outcome{RolledBack: true, Impacts: p.impacts, Question: &Question{Reasons: reasons, Untried: why}}, nil
	}
	switch {
	case !asks && irrevocable != "":
		return p.run(ctx)
	case irrevocable != "":
		return untried("It was not tried first, because a statement " + irrevocable + ".")
	case asks && !slices.ContainsFunc(p.Steps, func(step conns.Checked) bool { return step.Kind == engine.KindWrite }):
		return untried("It was not tried first.") // DDL would take its locks and its time, and show nothing
	case asks && p.Costly != nil && p.Costly():
		return untried("It was not tried first, because that would block a large table twice.")
	}
	outcome, err := p.try(ctx, trial{mayCommit: !asks})
	switch {
	case conns.CodeOf(err) == engine.CodeRefused && outcome != nil && outcome.FailedAt != nil && outcome.RolledBack &&
		!p.limited() &&
		!errors.Is(err, errNotUndoable):
		// It calls a function whose work cannot be counted or undone.
		return untried("It could not be tried first: " + p.lease.Scrub(err).Error())
	case err != nil || !outcome.RolledBack:
		return outcome, err
	case asks:
		outcome.Question = &Question{Reasons: reasons}
	}
	terms := &outcome.Question.Terms
	for i, result := range outcome.Results {
		terms.Counts = append(terms.Counts, result.AffectedRows)
		terms.Overwritten = append(terms.Overwritten, outcome.Effects[i].Overwritten)
	}
	return outcome, nil
}
