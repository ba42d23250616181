package write

import (
	"errors"
	"slices"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

const remove = "DELETE FROM t WHERE id = 7"

var (
	errRefused = engine.Errorf(engine.CodeSQL, "refused")
	errLost    = engine.Errorf(engine.CodeConnectionFailed, "lost")
	required   = settings.Policy{Undo: settings.UndoRequired}
)

func TestWhatBecomesOfAWriteAndItsRecord(t *testing.T) {
	for name, c := range map[string]struct {
		policy             settings.Policy
		failing            string
		failure            error
		story              string
		code               engine.Code
		rolledBack, undoID bool
	}{
		"all goes well":       {story: "BEGIN SELECT DELETE keep audit COMMIT", undoID: true},
		"undo is off":         {policy: settings.Policy{Undo: settings.UndoOff}, story: "BEGIN DELETE audit COMMIT"},
		"the rows are unread": {failing: "SELECT", failure: errRefused, story: "BEGIN SELECT DELETE audit COMMIT"},
		"the record is not kept": {
			failing: "keep", failure: errors.New("full"), story: "BEGIN SELECT DELETE keep audit COMMIT",
		},
		"a required record is not kept": {
			policy: required, failing: "keep", failure: errors.New("full"),
			story: "BEGIN SELECT DELETE keep ROLLBACK", code: engine.CodeRefused, rolledBack: true,
		},
		"the statement fails": {
			failing: "DELETE", failure: errRefused, story: "BEGIN SELECT DELETE ROLLBACK", code: engine.CodeSQL,
			rolledBack: true,
		},
		"the audit log fails": {
			failing: "audit", failure: errRefused,
			story: "BEGIN SELECT DELETE keep audit ROLLBACK discard", code: engine.CodeSQL, rolledBack: true,
		},
		"the commit is refused": {
			failing: "COMMIT", failure: errRefused,
			story: "BEGIN SELECT DELETE keep audit COMMIT discard", code: engine.CodeSQL, rolledBack: true,
		},
		"the commit is not answered": {
			failing: "COMMIT", failure: errLost, story: "BEGIN SELECT DELETE keep audit COMMIT",
			code: engine.CodeOutcomeUnknown,
		},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDatabase()
			d.failures[c.failing] = c.failure
			outcome, err := d.run(t, c.policy, nil, remove)
			d.wantStory(t, c.story)
			if conns.CodeOf(err) != c.code || outcome.RolledBack != c.rolledBack ||
				err == nil && (outcome.UndoID != "") != c.undoID {
				t.Errorf("got %+v, %v", outcome, err)
			}
		})
	}
}

func TestAWriteStartsAgainOnceIfItsCaptureEndsTheTransaction(t *testing.T) {
	d := newDatabase()
	d.syntax.FailureEndsTx, d.failures["SELECT"] = true, errRefused
	outcome, err := d.run(t, settings.Policy{}, nil, remove)
	d.wantStory(t, "BEGIN SELECT ROLLBACK BEGIN DELETE audit COMMIT")
	if err != nil || outcome.NoUndo == nil || outcome.UndoID != "" {
		t.Errorf("got %+v, %v", outcome, err)
	}
}

func TestRowsThatDoNotAddUpAreNotRecorded(t *testing.T) {
	d := newDatabase()
	d.results["DELETE"] = engine.Result{AffectedRows: 2}
	outcome, err := d.run(t, settings.Policy{}, nil, remove)
	if err != nil || outcome.NoUndo == nil || slices.Contains(d.story, "keep") || outcome.Total.Overwritten != 2 {
		t.Errorf("got %+v, %v, after %v", outcome, err, d.story)
	}
}

func TestACapIsForAllStepsAndACountForOne(t *testing.T) {
	counted := func(job *Job) { job.ExpectRows = []*int64{nil, new(int64(1)), new(int64(0)), nil} }
	for _, arrange := range []func(*Job){counted, nil} {
		d, policy := newDatabase(), settings.Policy{Undo: settings.UndoOff}
		if arrange == nil {
			policy.MaxAffectedRows = 2
		}
		outcome, err := d.run(t, policy, arrange, remove, remove, remove, remove)
		d.wantStory(t, "BEGIN DELETE DELETE DELETE ROLLBACK")
		if conns.CodeOf(err) != engine.CodeUnexpectedRowCount || *outcome.FailedAt != 2 || !outcome.RolledBack {
			t.Errorf("got %+v, %v", outcome, err)
		}
	}
}

func TestStepsThatDDLCommittedAreReported(t *testing.T) {
	d := newDatabase()
	d.results["CREATE"], d.failures["UPDATE"] = engine.Result{Committed: true}, errRefused
	steps := []string{remove, "CREATE TABLE u (n int)", "UPDATE t SET id = 1"}
	outcome, err := d.run(t, settings.Policy{}, nil, steps...)
	d.wantStory(t, "BEGIN audit DELETE CREATE UPDATE ROLLBACK")
	if err == nil || outcome.RolledBack || !slices.Equal(outcome.Persisted, []int{0, 1}) {
		t.Errorf("got %+v, %v", outcome, err)
	}

	d = newDatabase()
	if _, err := d.run(t, required, nil, steps...); conns.CodeOf(err) != engine.CodeRefused || d.story != nil {
		t.Errorf("with undo required: %v, after %v", err, d.story)
	}
}

func TestAnApprovalCoversOnlyTheRowsThatWereShown(t *testing.T) {
	always := settings.Policy{ConfirmWrites: settings.ConfirmAlways}
	for rows, code := range map[int64]engine.Code{1: "", 0: engine.CodeUnexpectedRowCount} {
		approve := func(job *Job) { job.Approved = &Terms{Counts: []int64{1}, Overwritten: []int64{rows}} }
		if _, err := newDatabase().run(t, always, approve, remove); conns.CodeOf(err) != code {
			t.Errorf("an approval of %d rows gave %v", rows, err)
		}
	}
}
