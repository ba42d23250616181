package write

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/undo"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// The most steps that a question shows because they are a reason to ask, and besides those.
const maxFlagged, maxUnflagged = 50, 20

// A scriptReview passes a script through the guards, before any of it runs.
type scriptReview struct {
	*plan
	script   *script.Script
	outcome  *ScriptOutcome
	assessor *impact.Assessor
	// redirected is set once a name without a schema may no longer mean the table that the catalog says.
	redirected bool
	reasons    []Reason
	flagged    int
}

// review sets the outcome's Question if the script must wait for a person.
func (p *plan) review(ctx context.Context, s *script.Script, outcome *ScriptOutcome) error {
	if p.policy.Undo != settings.UndoOff {
		outcome.NoUndo = &undo.Obstacle{Why: fmt.Sprintf("Only a script of plain INSERT, UPDATE, "+
			"DELETE and MERGE statements "+
			"in one transaction, of at most %d MiB, can be undone.", script.KeptBytes>>20)}
	}
	if err := p.requireUndo(outcome.NoUndo); err != nil || !p.needsConsent() && !p.limited() && !p.DryRun {
		return err
	}
	r := scriptReview{plan: p, script: s, outcome: outcome,
		assessor: impact.NewAssessor(p.lease.Conn, p.lease.Catalog())}
	for step, err := range s.Steps(ctx, p.lease) {
		if err == nil {
			err = r.judge(ctx, &step)
		}
		if err != nil {
			outcome.Failed = &step
			return err
		}
	}
	p.impacts = nil
	if !p.DryRun && p.needsConsent() && (r.flagged > 0 || p.policy.ConfirmWrites == settings.ConfirmAlways) {
		outcome.Question = &Question{Reasons: r.reasons, Untried: r.describe()}
	}
	return nil
}

func (r *scriptReview) judge(ctx context.Context, step *script.Step) error {
	r.redirected = r.redirected || step.Redirects
	if r.DryRun && step.Role == script.Rollback && step.Index < r.script.Count-1 {
		return engine.Errorf(engine.CodeRefused, "A script that rolls back and goes on cannot have a dry run.").
			WithHint("Use a savepoint, or try its parts one at a time.")
	}
	var im impact.Impact
	var err error
	switch {
	case step.Role == script.Lock:
		im.Irrevocable = impact.Reason{Code: impact.Commits}
	case !step.Session:
		if im, err = r.assessor.Assess(ctx, step.Shape); err != nil {
			return err
		}
	}
	r.Steps, r.impacts = []conns.Checked{step.Checked}, []impact.Impact{im}
	if err := r.admit(0); err != nil {
		return err
	}
	// No effects are counted here, so the server's count of the statement's own rows must be all.
	unseen := r.redirected && len(step.Shape.Unqualified) > 0 && im.Overwrites
	if r.limited() && step.Kind != engine.KindAdmin && (unseen || len(im.Reaches) > 0) {
		return engine.Errorf(engine.CodeRefused, "The statement may change other tables too, which cannot be counted "+
			"in a script of this kind, so MAX_AFFECTED_ROWS cannot be enforced.").
			WithHint("Run it in a short script that has no settings and is one transaction.")
	}
	r.show(step, im)
	return nil
}

// show keeps the first steps, and those that are a reason to ask.
func (r *scriptReview) show(step *script.Step, im impact.Impact) {
	o := r.outcome
	flagged := im.Overwrites || im.Destructive.Applies()
	if flagged {
		r.flagged++
	}
	switch {
	case flagged && r.flagged <= maxFlagged:
		why := cmp.Or(cmp.Or(im.Destructive, im.Uncounted).String(), uncountable)
		r.reasons = append(r.reasons, Reason{len(o.Shown), why})
	case flagged, !step.Changes(), len(o.Shown)-len(r.reasons) >= maxUnflagged:
		return
	}
	o.Shown = append(o.Shown, script.Step{Index: step.Index, Line: step.Line, Text: step.Text})
	o.Impacts = append(o.Impacts, impact.Impact{Reaches: slices.Clone(im.Reaches)})
}

func (r *scriptReview) describe() string {
	text := fmt.Sprintf("It is a script of %d statements, which was not tried first and cannot be undone.",
		r.script.Count)
	if r.flagged > 0 {
		text += fmt.Sprintf(" Of those, %d may change or remove what is there.", r.flagged)
	}
	if shown := len(r.outcome.Shown); shown < r.script.Count {
		text += fmt.Sprintf(" Only %d are shown.", shown)
	}
	return text
}
