package tools

import (
	"cmp"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/impact"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/preview"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/write"
)

// dryRunMark says that nothing was kept.
type dryRunMark struct {
	DryRun bool   `json:"dryRun,omitempty"`
	Note   string `json:"note,omitempty"`
}

func markDryRun(dryRun bool) dryRunMark {
	if !dryRun {
		return dryRunMark{}
	}
	return dryRunMark{true, "Rolled back; only sequences and auto-increment counters may have advanced."}
}

// effects is what a dry run shows of one statement.
type effects struct {
	*verdict
	Caveat   string           `json:"caveat,omitempty"`
	Reaches  []impact.Reach   `json:"reaches,omitempty"`
	Triggers []string         `json:"triggers,omitempty"`
	Changes  []preview.Change `json:"changes,omitzero"`
}

// effectsOf takes what fits in budget, and marks what does not.
func (c *call) effectsOf(outcome *write.Outcome, step int, budget *encode.Budget, marks *cut) effects {
	const fieldBytes = len(`"caveat":"","reaches":[],"triggers":[],"changes":[]`)
	im, shown := outcome.Impacts[step], outcome.Previews[step]
	var e effects
	budget.Left -= fieldBytes
	e.verdict = c.forecasts.within(step, budget)
	if caveat := caveatOf(im, shown); caveat != "" && budget.Admit(caveat) {
		e.Caveat = caveat
	}
	e.Reaches, e.Triggers = encode.Take(budget, im.Reaches), encode.Take(budget, im.Triggers)
	if shown.Changes != nil {
		e.Changes = encode.Take(budget, shown.Changes)
	}
	for _, change := range e.Changes {
		marks.TruncatedCells += change.CutCells
	}
	if shown.More {
		marks.Truncated, marks.TruncatedBy = true, cmp.Or(marks.TruncatedBy, encode.ByRows)
	}
	marks.noteBudget(budget)
	return e
}

func caveatOf(im impact.Impact, shown preview.Preview) string {
	var sentences []string
	if im.Uncounted.Applies() {
		sentences = append(sentences, "The statement "+im.Uncounted.String()+".")
	}
	if shown.Missing != "" {
		sentences = append(sentences, "No changes are shown, because "+shown.Missing+".")
	}
	if shown.Doubt != "" {
		sentences = append(sentences, shown.Doubt)
	}
	return strings.Join(sentences, " ")
}
