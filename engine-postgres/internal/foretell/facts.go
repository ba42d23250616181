package foretell

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const yes = "true"

// facts are what the catalog knows of a table beyond [engine.Table].
type facts struct {
	oid, persistence, method, tablespace string
	// filtered says that row security applies to the account.
	partition, parent, partitioned, filtered, clustered, unpopulated bool
	// columns go by their names of today.
	columns     map[string]columnFacts
	constraints map[string]*constraint
}

type columnFacts struct {
	number, collation                 string
	inherited, partitionKey, identity bool
}

type constraint struct {
	oid, kind          string
	pending, inherited bool
}

func (s *statement) factsOf(ctx context.Context) *facts {
	f := &facts{persistence: "p", method: "heap", columns: map[string]columnFacts{},
		constraints: map[string]*constraint{}}
	if s.Table == nil {
		return f
	}
	key := s.Stored
	if key.Name == "" {
		key = engine.Name{Name: s.Table.Name.String()}
	}
	if known := s.tables[key]; known != nil {
		return known
	}
	f.partitioned = s.Table.Kind == engine.PartitionedTable
	if s.Stored.Name != "" {
		s.read(ctx, f)
	}
	if s.err == nil {
		s.tables[key] = f
	}
	return f
}

func (s *statement) read(ctx context.Context, f *facts) {
	for _, row := range s.ask(ctx, "table", s.Stored.Schema, s.Stored.Name) {
		f.oid, f.persistence, f.partition, f.parent = row[0], row[1], row[2] == yes, row[3] == yes
		f.filtered, f.method, f.tablespace = row[4] == yes, row[5], row[6]
		f.clustered, f.unpopulated = row[7] == yes, row[8] != yes
	}
	for _, row := range s.ask(ctx, "columns", f.oid) {
		f.columns[row[0]] = columnFacts{
			number: row[1], inherited: row[2] == yes, partitionKey: row[3] == yes, collation: row[4],
			identity: row[5] == yes,
		}
	}
	for _, row := range s.ask(ctx, "constraints", f.oid) {
		f.constraints[row[0]] = &constraint{oid: row[1], kind: row[2], pending: row[3] != yes, inherited: row[4] == yes}
	}
}

// pending reports a constraint that is NOT VALID.
func (f *facts) pending(name string) bool {
	return f.constraints[name] != nil && f.constraints[name].pending
}
