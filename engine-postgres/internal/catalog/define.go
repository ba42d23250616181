package catalog

import (
	"context"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// The stages of a table's script. What a stage needs is made just before it.
const (
	tableStage  = iota // the table and its partitions
	extrasStage        // indexes, comments, triggers and policies
	keysStage          // foreign keys
	stageCount
)

// A need is an object that must be there before another can be made.
type need struct {
	address
	isRelation bool
	// schema, unless zero, is all that it takes to make it.
	schema engine.Object
}

// A plan is the statements for one object, and what they need, by stage.
type plan struct {
	parts [stageCount][]engine.Object
	needs [stageCount][]need
}

// A definer writes a script in which each object follows those that it needs.
type definer struct {
	*Reader
	parts []engine.Object
	seen  map[address]bool
}

// Define implements [engine.Definer].
func (r *Reader) Define(ctx context.Context, object engine.Object) ([]engine.Object, error) {
	at, index, err := r.locate(ctx, object)
	if err != nil || at == (address{}) {
		return nil, err
	}
	if object.Kind == "index" {
		object.Code = index
		return []engine.Object{object}, nil
	}
	p, err := r.plan(ctx, need{address: at, isRelation: object.IsTable()}, true)
	if err != nil {
		return nil, err
	}
	d := &definer{Reader: r, seen: map[address]bool{at: true}}
	switch {
	case strings.HasSuffix(object.Kind, "table"), object.Kind == "type":
		err = d.write(ctx, p, true)
	case object.Kind == "trigger": // its function is what it does
		err = d.write(ctx, p, false)
	default:
		err = d.write(ctx, &plan{parts: p.parts}, false)
	}
	return d.parts, err
}

// write adds the statements of a plan after those for what it needs. Unless deep, it stops there.
func (d *definer) write(ctx context.Context, p *plan, deep bool) error {
	for stage := range stageCount {
		for _, n := range p.needs[stage] {
			if d.seen[n.address] || n.isRelation && !deep {
				continue
			}
			d.seen[n.address] = true
			if err := d.provide(ctx, n, deep); err != nil {
				return err
			}
		}
		d.parts = append(d.parts, p.parts[stage]...)
	}
	return nil
}

func (d *definer) provide(ctx context.Context, n need, deep bool) error {
	if n.schema.Code != "" {
		d.parts = append(d.parts, n.schema)
		return nil
	}
	p, err := d.plan(ctx, n, false)
	if err != nil {
		return err
	}
	if !deep {
		p = &plan{parts: p.parts}
	}
	if n.isRelation && len(p.parts[tableStage]) > 0 {
		first := &p.parts[tableStage][0]
		first.Code = "-- Needed here. Its own definition has the rest of it.\n" + first.Code
	}
	return d.write(ctx, p, deep)
}

// plan reads how to make an object: whole, or only as far as another needs it and only if it is not there.
func (r *Reader) plan(ctx context.Context, n need, whole bool) (*plan, error) {
	p := &plan{}
	addNeed := func(row wire.Row) {
		schema := engine.Object{Kind: "schema", Name: engine.Name{Name: row.Text(4)}, Code: row.Text(5)}
		p.needs[row.Int(0)] = append(p.needs[row.Int(0)], need{addressAt(row, 1), row.Bool(3), schema})
	}
	needs := r.step(sqlFile("family")+sqlFile("needs"), addNeed, number(n.oid), flag(whole), number(n.class))
	if !n.isRelation {
		own := r.objectsStep(objectFilter{oid: n.oid, withCode: true, repeatable: !whole}, func(row wire.Row) {
			if addressAt(row, 7) == n.address {
				p.parts[tableStage] = append(p.parts[tableStage], objectWithCode(row))
			}
		})
		return p, r.runQualified(ctx, needs, own)
	}
	var family []string
	addPart := func(row wire.Row) {
		stage := row.Int(7)
		p.parts[stage] = append(p.parts[stage], objectWithCode(row))
		if stage == tableStage {
			family = append(family, strconv.FormatInt(row.Int(8), 10))
		}
	}
	own := r.step(sqlFile("family")+sqlFile("define_table"), addPart, number(n.oid), flag(whole))
	if err := r.runQualified(ctx, needs, own); err != nil || !whole || len(family) == 0 {
		return p, err
	}
	return p, r.runQualified(ctx, r.objectsStep(objectFilter{tables: family, withCode: true}, func(row wire.Row) {
		p.parts[extrasStage] = append(p.parts[extrasStage], objectWithCode(row))
	}))
}
