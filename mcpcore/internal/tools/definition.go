package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/objects"
)

const (
	maxObjectNameBytes = 1024
	// fewPartitions are kept when a table's script does not fit with all of them.
	fewPartitions = 5
)

func definitionTool() *tool {
	return &tool{
		name: "definition",
		description: "CREATE statements of any object, and what depends on it or on table.column. Use to read " +
			"code, or before a change.",
		showsSchema: true,
		params:      []param{{name: "name", kind: text, required: true}, dbParam()},
		run:         runDefinition,
	}
}

type definitionReply struct {
	Kind string `json:"kind"`
	cut
	Definition string        `json:"definition,omitempty"`
	Dependents []objectEntry `json:"dependents"`
}

type objectEntry struct {
	Kind      string  `json:"kind"`
	Schema    *string `json:"schema"`
	Name      string  `json:"name"`
	Table     string  `json:"table,omitempty"`
	Arguments string  `json:"arguments,omitempty"`
	// Through and ByName are as in [objects.Dependent].
	Through string `json:"through,omitempty"`
	ByName  bool   `json:"byName,omitempty"`
}

func newObjectEntry(o engine.Object) objectEntry {
	entry := objectEntry{Kind: o.Kind, Schema: orNull(o.Name.Schema), Name: o.Name.Name, Arguments: o.Arguments}
	if !o.IsTable() {
		entry.Table = o.Table.Name
	}
	return entry
}

func objectReader(ctx context.Context, lease *conns.Lease) (objects.Reader, error) {
	definer, _ := lease.Conn.(engine.Definer)
	screen, err := lease.Screen(ctx)
	reader := objects.Reader{Catalog: lease.Catalog(), Dialect: lease.Conn.Dialect(), Definer: definer, Screen: screen}
	return reader, err
}

func runDefinition(ctx context.Context, c *call) (any, error) {
	name := strings.TrimSpace(c.args.text("name"))
	if name == "" || len(name) > maxObjectNameBytes {
		return nil, invalid("name must hold from 1 to %d bytes.", maxObjectNameBytes)
	}
	return reading(ctx, c, func(ctx context.Context, lease *conns.Lease) (any, error) {
		reader, err := objectReader(ctx, lease)
		if err != nil {
			return nil, err
		}
		if reader.Definer == nil {
			return nil, invalid("The %s engine cannot show definitions.", c.db.Type).WithHint("Use describe_table.")
		}
		target, err := reader.Find(ctx, name)
		if err != nil {
			return nil, err
		}
		script, err := reader.Define(ctx, target)
		if err != nil {
			return nil, err
		}
		dependents, err := c.dependents(ctx, reader, target)
		if err != nil {
			return nil, err
		}
		c.warnOfDefinition(target, script, dependents)
		return c.fitDefinition(kindOf(target), script.Parts, dependents.List), nil
	})
}

// dependents keeps the code of a large database from using up the call's time and taking the definition with it.
func (c *call) dependents(
	ctx context.Context, reader objects.Reader, target *objects.Target,
) (*objects.Dependents, error) {
	searching, cancel := context.WithTimeout(ctx, c.policy().QueryTimeout/2)
	defer cancel()
	dependents, err := reader.Dependents(searching, target)
	if err == nil || ctx.Err() != nil || searching.Err() == nil && conns.CodeOf(err) != engine.CodeTimeout {
		return dependents, err
	}
	c.warn("The search for dependents ran out of time, or met a locked table, so none are listed.")
	return &objects.Dependents{}, nil
}

func kindOf(target *objects.Target) string {
	if target.Column != "" {
		return "column"
	}
	var kinds []string
	for _, object := range target.Objects {
		if !slices.Contains(kinds, object.Kind) {
			kinds = append(kinds, object.Kind)
		}
	}
	return strings.Join(kinds, ", ")
}

func (c *call) warnOfDefinition(target *objects.Target, script *objects.Script, dependents *objects.Dependents) {
	c.warnOfUnread(target.Snapshot)
	for _, part := range script.Denied {
		c.warn(fmt.Sprintf("The account may not see the definition of the %s %s.", part.Kind, part.Name.Name))
	}
	if script.Screened {
		c.warn("Some of the definition is masked or left out, because of the operator's masks or hidden tables.")
	}
	if dependents.Unseen > 0 {
		c.warn(fmt.Sprintf("The account may not see the code of %d of the objects, so there may be more dependents.",
			dependents.Unseen))
	}
	if target.Namesakes != nil {
		c.warn("Others have this name too, such as " + strings.Join(target.Namesakes, ", ") + ".")
	}
}

// fitDefinition lets the dependents take a third of the room, and more if the script leaves it.
func (c *call) fitDefinition(kind string, parts []engine.Object, dependents []objects.Dependent) *definitionReply {
	reply := &definitionReply{Kind: kind, Definition: " "}
	budget := c.budget(reply)
	weigh := func(v any) int { return budget.Scale.Weigh(encode.Marshal(v)) }
	entries := make([]objectEntry, len(dependents))
	for i, d := range dependents {
		entries[i] = newObjectEntry(d.Object)
		entries[i].Through, entries[i].ByName = d.Through.Name, d.ByName
	}
	room := budget.Left - min(budget.Left/3, weigh(entries))
	script := joinParts(parts, len(parts))
	if weigh(script) > room {
		script, budget.Spent = joinParts(parts, fewPartitions), true
	}
	reply.Definition = script
	for keep := room; keep > 0 && weigh(reply.Definition) > room; keep -= keep/16 + 1 {
		reply.Definition = encode.Clip(script, keep)
	}
	budget.Left -= weigh(reply.Definition)
	reply.Dependents = encode.Take(budget, entries)
	reply.noteBudget(budget)
	return reply
}

func joinParts(parts []engine.Object, maxPartitions int) string {
	var texts []string
	partitions := 0
	for _, part := range parts {
		if part.Kind == "partition" {
			partitions++
		}
		if part.Kind != "partition" || partitions <= maxPartitions {
			texts = append(texts, part.Code)
		}
	}
	if partitions > maxPartitions {
		texts = append(texts, fmt.Sprintf("-- To fit, %d more partitions are left out.", partitions-maxPartitions))
	}
	return strings.Join(texts, "\n")
}
