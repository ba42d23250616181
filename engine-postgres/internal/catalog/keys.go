package catalog

import (
	"fmt"
	"slices"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/values"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// foreignKeys gathers keys, and shows those declared on partitions as keys of the partitioned table.
type foreignKeys struct {
	plain       []engine.ForeignKey
	partitioned []*partitionKey
	byColumns   map[string]*partitionKey
}

// A partitionKey is one reference, as several partitions of a table declare it.
type partitionKey struct {
	table    engine.Name
	declared []engine.ForeignKey
	// holders are the partitions with rows that declare it, and leaves counts all partitions with rows.
	holders map[engine.Name]bool
	leaves  int
}

func (f *foreignKeys) add(row wire.Row) {
	key := engine.ForeignKey{
		Name: row.Text(0), From: name(row, 1), To: name(row, 3),
		OnDelete: action(row.Text(5)), OnUpdate: action(row.Text(6)),
		FromColumns: values.Strings(row[7].Bytes), ToColumns: values.Strings(row[8].Bytes),
	}
	table := name(row, 9)
	if table.Name == "" {
		f.plain = append(f.plain, key)
		return
	}
	columns := fmt.Sprintf("%q %q %q %q", table, key.FromColumns, key.To, key.ToColumns)
	shared := f.byColumns[columns]
	if shared == nil {
		shared = &partitionKey{table: table, holders: map[engine.Name]bool{}, leaves: int(row.Int(11))}
		f.byColumns[columns] = shared
		f.partitioned = append(f.partitioned, shared)
	}
	shared.declared = append(shared.declared, key)
	if row.Bool(12) {
		shared.holders[key.From] = true
	}
}

func (f *foreignKeys) all() []engine.ForeignKey {
	keys := f.plain
	for _, shared := range f.partitioned {
		keys = append(keys, shared.keys()...)
	}
	return keys
}

// keys returns the table's key. It has an action only if that holds for every row;
// otherwise the keys of the partitions that have one follow.
func (p *partitionKey) keys() []engine.ForeignKey {
	whole := p.declared[0]
	whole.From = p.table
	differs := func(key engine.ForeignKey) bool {
		return key.OnDelete != whole.OnDelete || key.OnUpdate != whole.OnUpdate
	}
	if len(p.holders) == p.leaves && !slices.ContainsFunc(p.declared, differs) {
		return []engine.ForeignKey{whole}
	}
	whole.OnDelete, whole.OnUpdate = "", ""
	keys := []engine.ForeignKey{whole}
	for _, key := range p.declared {
		if differs(key) {
			keys = append(keys, key)
		}
	}
	return keys
}

func action(code string) string {
	switch code {
	case "c":
		return "CASCADE"
	case "n":
		return "SET NULL"
	case "d":
		return "SET DEFAULT"
	default:
		return ""
	}
}
