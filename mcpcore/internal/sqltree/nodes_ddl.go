package sqltree

// A Head is the start of CREATE, ALTER or DROP, up to the name of the object.
type Head struct {
	// Kind is in upper case, such as TABLE or MATERIALIZED VIEW.
	Kind                 string
	OrReplace, Temporary bool
	Concurrently         bool
	// Guarded says that there is an IF EXISTS or an IF NOT EXISTS.
	Guarded bool
}

// A CreateTable makes a table.
type CreateTable struct {
	Span
	Head
	Name        Name
	Columns     []*ColumnDef
	Constraints []*Constraint
	// Like is the table that it copies the columns of, and Parent the one that it is a partition of.
	Like, Parent Name
	// Query, unless nil, gives its rows. WithoutRows says that only its columns are taken.
	Query       *Query
	WithoutRows bool
	// Options follow the columns.
	Options Span
}

// A ColumnDef defines a column.
type ColumnDef struct {
	Span
	Name Name
	Type Span
	// NotNull and Null are both false where neither is written.
	NotNull, Null bool
	Default       Expr
	// Generated is the expression that computes it.
	Generated Expr
	Stored    bool
	Identity  bool
	// Recoded says that one of the dialect's Recodings is among Options.
	Recoded bool
	// Constraints have the column itself for their key.
	Constraints []*Constraint
	// Options are its other parts, such as a collation, a comment or a position.
	Options []Span
}

// ConstraintKind is the sort of a [Constraint].
type ConstraintKind uint8

// The sorts of constraint.
const (
	OtherConstraint ConstraintKind = iota
	PrimaryKey
	Unique
	ForeignKey
	Check
	Index // a plain index among the columns of a table
)

// A Constraint is a constraint or an index in the definition of a table.
type Constraint struct {
	Span
	Kind ConstraintKind
	Name Name
	Keys []Order
	// UsingIndex is the index that it takes over, in place of Keys.
	UsingIndex Name
	Check      Expr
	// References and ReferencedColumns are those of a foreign key.
	References        Name
	ReferencedColumns []Name
	// NotValid says that the rows which are there are not checked.
	NotValid bool
	// Options are the tokens after its keys or its condition.
	Options Span
}

// A CreateIndex makes an index.
type CreateIndex struct {
	Span
	Head
	Name, Table Name
	Unique      bool
	Only        bool
	Method      Name
	Keys        []Order
	Where       Expr
	// Options stand between the keys and WHERE.
	Options Span
}

// A CreateView makes a view or a materialized one.
type CreateView struct {
	Span
	Head
	Name      Name
	Columns   []Name
	Recursive bool
	Query     *Query
}

// A Create makes any other object.
type Create struct {
	Span
	Head
	Name Name
	Rest Span
}

// A Drop removes objects.
type Drop struct {
	Span
	Head
	Names []Name
	// Table is the one after ON, to which an index or a trigger belongs.
	Table   Name
	Cascade bool
}

// An Alter changes an object. Only that of a table or a type has Actions.
type Alter struct {
	Span
	Head
	Name    Name
	Only    bool
	Actions []*Action
	// Rest is all that follows the name.
	Rest Span
}

// ActionKind is what an [Action] does.
type ActionKind uint8

// The kinds of action, each with the fields of [Action] that it sets.
const (
	UnknownAction      ActionKind = iota
	AddColumn                     // Column
	DropColumn                    // Name
	RenameColumn                  // Name, NewName
	RedefineColumn                // Name, and Column, whose name may be new
	SetType                       // Name, Column with only a Type, and Value if there is a USING
	SetDefault                    // Name, Value
	DropDefault                   // Name
	SetNotNull                    // Name
	DropNotNull                   // Name
	SetExpression                 // Name, Value
	SetColumnOption               // Name
	AddConstraint                 // Constraint
	DropConstraint                // Name, unless it is the primary key
	ValidateConstraint            // Name
	DropIndex                     // Name
	RenameTable                   // NewName
	RenameOther                   // Name and NewName of a constraint or an index
	DropRows                      // one of the dialect's RowDrops
	Setting                       // one of the dialect's Settings
)

// An Action is one change that ALTER makes.
type Action struct {
	Span
	Kind          ActionKind
	Name, NewName Name
	Column        *ColumnDef
	Constraint    *Constraint
	Value         Expr
	// Guarded is as in [Head].
	Guarded, Cascade bool
}
