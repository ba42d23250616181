package tools

import (
	"cmp"
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/route"
)

// rowRules are how a table's rows are divided, and who may see which.
type rowRules struct {
	Partitioning *partitioningEntry `json:"partitioning,omitempty"`
	RowSecurity  string             `json:"rowSecurity,omitempty"`
	Policies     []policyEntry      `json:"policies,omitzero"`
}

type partitioningEntry struct {
	Key   string `json:"key"`
	Count int    `json:"count"`
}

type policyEntry struct {
	Name        string   `json:"name"`
	Command     string   `json:"command"`
	Roles       []string `json:"roles,omitempty"`
	Using       string   `json:"using,omitempty"`
	Check       string   `json:"check,omitempty"`
	Restrictive bool     `json:"restrictive,omitempty"`
}

func (c *call) newRowRules(table *engine.Table, marks *cut) (rules rowRules) {
	if p := table.Partitioning; p != nil {
		rules.Partitioning = &partitioningEntry{c.clip(p.Key, marks), p.Count}
	}
	switch {
	case table.RowsFiltered:
		rules.RowSecurity = "On: this account sees only the rows that the policies allow, so the table may look empty."
	case table.RowSecurity:
		rules.RowSecurity = "On, but this account's reads are not filtered."
	case table.Policies != nil:
		rules.RowSecurity = "Off, so the policies have no effect."
	}
	if rules.RowSecurity != "" {
		rules.Policies = []policyEntry{}
	}
	return rules
}

// describeCode adds a table's policies and its triggers, with what those call.
func (c *call) describeCode(
	ctx context.Context, lease *conns.Lease, d *description, table *engine.Table, budget *encode.Budget,
) error {
	d.Triggers = []triggerEntry{}
	if table.Triggers == nil && table.Policies == nil {
		return nil
	}
	reader, err := objectReader(ctx, lease)
	if err != nil {
		return err
	}
	routines, _ := lease.Conn.(engine.RoutineReader)
	walker := &route.Walker{Dialect: reader.Dialect, Routines: routines}
	for _, trigger := range table.Triggers {
		calls, err := reader.Calls(ctx, walker, trigger)
		if err != nil {
			return err
		}
		entry := triggerEntry{Name: trigger.Name, Timing: trigger.Timing, Events: trigger.Events}
		for _, routine := range calls {
			if routine.Schema == table.Name.Schema {
				routine.Schema = ""
			}
			entry.Calls = append(entry.Calls, routine.String())
		}
		d.Triggers = append(d.Triggers, entry)
	}
	d.Triggers = encode.Take(budget, d.Triggers)
	if table.Policies == nil {
		return nil
	}
	d.Policies = takeClipped(budget, &d.cut, table.Policies, func(policy engine.Policy) policyEntry {
		show := func(condition string) string {
			if condition == "" {
				return ""
			}
			object := catalog.Member(table, "policy", policy.Name)
			object.Code = condition
			shown, failure := reader.Screen.Code(ctx, object)
			err = cmp.Or(err, failure)
			return c.clip(cmp.Or(shown, "(not shown)"), &d.cut)
		}
		return policyEntry{
			Name: policy.Name, Command: policy.Command, Roles: policy.Roles,
			Using: show(policy.Using), Check: show(policy.Check), Restrictive: policy.Restrictive,
		}
	})
	return err
}
