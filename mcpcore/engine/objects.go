package engine

import (
	"context"
	"strings"
)

// A Definer is a [Conn] that can list what a database holds besides tables, and say how each object is made.
type Definer interface {
	// Objects lists the routines, triggers, sequences, types, policies and the like of a schema or, if that is empty,
	// of all that listings show. It leaves out tables, views and indexes. Without code it takes one round trip.
	// With code, each Code holds all that the object does, and nothing that differs between two copies of it.
	Objects(ctx context.Context, schema string, withCode bool) ([]Object, error)
	// Define returns the parts of a script that makes a table, a view, an index or one of Objects. Each Code holds
	// whole statements, ended as the engine's own client needs. A table comes with its indexes, triggers and policies,
	// and with what it needs in an empty database. There are no parts if the object has gone.
	Define(ctx context.Context, object Object) ([]Object, error)
}

// A DependencyReader is a [Definer] whose server records what depends on what, outside the code of routines.
// For any other, the core reads that from the catalog.
type DependencyReader interface {
	// Dependents returns what depends directly on an object or, unless that is empty, on one of its columns.
	Dependents(ctx context.Context, object Object, column string) ([]Object, error)
}

// Object is anything in a database that has a name.
type Object struct {
	// Kind is in lower case: "table" or a [TableKind], "index", "trigger", "function", "procedure", "sequence", "type",
	// "policy", "partition", "column", "foreign key", "constraint", or the database's own word.
	Kind string
	Name Name
	// Table is the table or view that it belongs to, or that it is.
	Table Name
	// Arguments tell routines of one name apart.
	Arguments string
	// Code is empty if it was not asked for, or if the account may not see it.
	Code string
}

// IsTable reports whether the object is a table or a view, of any kind.
func (o Object) IsTable() bool {
	return strings.HasSuffix(o.Kind, "table") || strings.HasSuffix(o.Kind, "view")
}

// Partitioning is how a table's rows are divided.
type Partitioning struct {
	// Key is the method and its columns, such as "RANGE (created_at)".
	Key string
	// Count is the number of partitions that hold rows.
	Count int
}

// Policy is one rule of a table's row security.
type Policy struct {
	Name string
	// Command is "ALL", or the statements that it governs.
	Command string
	// Roles is empty if it applies to everyone.
	Roles []string
	// Using is the condition on the rows that are there, and Check that on new ones.
	Using, Check string
	// Restrictive marks a policy that a row must pass whatever the others allow.
	Restrictive bool
}
