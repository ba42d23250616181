package sqltree

// A Verb is what DML does, spelt as the events of triggers are.
type Verb string

// The verbs. REPLACE is an Insert that [Write.Replaces].
const (
	Insert Verb = "INSERT"
	Update Verb = "UPDATE"
	Delete Verb = "DELETE"
	Merge  Verb = "MERGE"
)

// A Write is an INSERT, UPDATE, DELETE or MERGE.
type Write struct {
	Span
	With *With
	Verb Verb
	// Options are the tokens between the verb and its target, but for INTO and FROM.
	Options Span
	// Replaces says that it deletes the rows with which a new or changed row would clash.
	Replaces bool
	// Targets are as they are written: a join or an alias may stand here. [Tree.Changed] gives the tables.
	Targets []Source
	// From are the sources after FROM or USING.
	From []Source

	// Columns and Rows are those of an INSERT. Rows is nil for DEFAULT VALUES, and where Set gives the row.
	Columns []Name
	Rows    *Query
	// RowAlias names the new row for the assignments of Conflicts.
	RowAlias  Alias
	Conflicts []*Conflict

	Set []*Assignment
	// Where is the condition of an UPDATE or a DELETE, or that after ON in a MERGE.
	Where   Expr
	Actions []*MergeAction

	// Returning is the list of RETURNING or OUTPUT, and Returns that whole clause.
	Returning []*Item
	Returns   Span
	// Also are further inserts, each with one target and perhaps Columns. With Rows, one is a branch of an INSERT
	// into several tables, which has no Targets of its own. Without, it takes those rows, or what OUTPUT … INTO gives.
	Also []*Write
	// Outputs are the items of OUTPUT … INTO, which the caller does not get.
	Outputs []*Item
	// ErrorLog, unless nil, is the clause that copies the rows which fail to another table.
	ErrorLog *Opaque
	Tail
}

// An Assignment sets one column, or several from one row.
type Assignment struct {
	Span
	Columns []Name
	// Value is an *Opaque that holds the column too where the old value counts, as in += or with a subscript.
	Value Expr
}

// A Conflict says what an INSERT does where a row exists.
type Conflict struct {
	Span
	// Keys and KeyFilter, or Constraint, pick the unique index. With none of them it is any.
	Keys       []Order
	KeyFilter  Expr
	Constraint Name
	// Set is empty for DO NOTHING.
	Set   []*Assignment
	Where Expr
}

// A MergeAction is one WHEN clause of a MERGE.
type MergeAction struct {
	Span
	// Matched is for rows on both sides, and BySource for those that only the target has.
	Matched, BySource bool
	Conditions        []Expr
	// Verb is empty for DO NOTHING.
	Verb    Verb
	Set     []*Assignment
	Columns []Name
	Row     *Row
}

// A Truncate empties tables.
type Truncate struct {
	Span
	Tables  []*Table
	Cascade bool
}
