package tools

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
)

func executeTool() *tool {
	return &tool{
		name:        "execute",
		description: "Run one statement that writes: DML or, in full mode, DDL.",
		effect:      changesData,
		params:      []param{sqlParam(), bindParam(), dryRunParam(), expectRowsParam(), dbParam()},
		run: func(ctx context.Context, c *call) (any, error) {
			return c.execute(ctx, c.args.text("sql"), c.args.list("params"))
		},
	}
}

type executeHead struct {
	Mode string `json:"mode"`
	dryRunMark
	counts
	cut
	effectFields
	undoFields
	effects
	extras
}

// executeHeadBytes is room for the counts of an executeHead.
const executeHeadBytes = 128

type executeFailure struct {
	AffectedRows *int64 `json:"affectedRows,omitempty"`
	RolledBack   bool   `json:"rolledBack"`
	cut
	effectFields
	*verdict
	extras
}

func (c *call) execute(ctx context.Context, sql string, params []engine.Value) (any, error) {
	step, err := newWriteStep(sql, params, c.args)
	if err != nil {
		return nil, err
	}
	req := writeRequest{steps: []writeStep{step}, dryRun: c.args.flag("dryRun")}
	mark := markDryRun(req.dryRun)
	req.rowBytes = func() int {
		room := c.budget(mark).Left - executeHeadBytes
		if req.dryRun {
			return room / 2 // the rest is for the changes
		}
		return room
	}
	w, err := c.write(ctx, req)
	switch {
	case err != nil && len(w.outputs) == 0 && c.forecasts == nil, w.Outcome == nil:
		return nil, err
	case err != nil:
		failed := executeFailure{AffectedRows: unexpectedCount(w, err), RolledBack: w.RolledBack}
		failed.effectFields = c.refusedEffects(w, err, &failed.cut)
		failed.verdict = c.verdictOnFailure(w.FailedAt, &failed.cut)
		failed.Notices = c.noticesOfFailure(w.outputs, failed, err)
		return failed, err
	}
	out, rows := w.outputs[0], w.outputs[0].rows
	head := executeHead{Mode: c.policy().Mode.String(), dryRunMark: mark, counts: countsOf(w.Results[0])}
	var marks cut
	head.effectFields, head.undoFields = c.effectFields(&w.Total, w.Namer, &marks), c.undoFields(w.Outcome, &marks)
	room := req.rowBytes() - len(encode.Marshal(head.effectFields)) - len(encode.Marshal(head.undoFields))
	rows.Shrink(room)
	head.extras = out.fit(room)
	head.cut = out.cut()
	if marks.Truncated {
		head.Truncated, head.TruncatedBy = true, marks.TruncatedBy
	}
	if req.dryRun {
		budget := c.budget(head)
		budget.Left -= len(rows.JSON())
		head.effects = c.effectsOf(w.Outcome, 0, budget, &head.cut)
	}
	if returnedRows(rows) {
		return withRows{head, "rows", rows}, nil
	}
	return head, nil
}
