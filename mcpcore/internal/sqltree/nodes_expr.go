package sqltree

// An Expr is a value or a condition.
type Expr interface {
	Node
	expr()
}

// A Column is a name where a value may stand. It may turn out to be a whole row, or a keyword such as CURRENT_DATE.
type Column struct{ Name }

// A Proposed is VALUES(column) in an upsert: the value that the INSERT offered.
type Proposed struct {
	Span
	Column Name
}

// A Star is * or table.*.
type Star struct {
	Span
	Table Name
}

// A Param is a parameter marker.
type Param struct{ Span }

// A Literal is a constant.
type Literal struct {
	Span
	Kind LiteralKind
}

// LiteralKind is the sort of a constant.
type LiteralKind uint8

// The sorts of constant.
const (
	OtherLiteral LiteralKind = iota // a boolean, a date, bytes
	NumberLiteral
	TextLiteral
	NullLiteral
	DefaultLiteral // the word DEFAULT
)

// A Call is the call of a function, or ARRAY with its members.
type Call struct {
	Span
	Name     Name
	Distinct bool
	Args     []Expr
	// Extras are the other expressions that it holds: those after a keyword among its arguments, a filter, a window.
	Extras []Expr
	// Windowed says that OVER follows.
	Windowed bool
	// Procedure marks a call that is a statement of its own, as after CALL.
	Procedure bool
}

// A Cast converts a value.
type Cast struct {
	Span
	Value Expr
	Type  Span
}

// A Compare tests Left against the values of Right: one, or the list of IN, or the bounds of BETWEEN.
type Compare struct {
	Span
	Left Expr
	// Operator is one of = <> < <= > >= IN BETWEEN IS LIKE, or the first word of a vendor's, in upper case.
	// IS NOT DISTINCT FROM is IS, and IS DISTINCT FROM is IS with Not.
	Operator string
	Not      bool
	Right    []Expr
}

// And holds if all of its terms do.
type And struct {
	Span
	Terms []Expr
}

// Or holds if any of its terms does.
type Or struct {
	Span
	Terms []Expr
}

// Not negates a condition.
type Not struct {
	Span
	Term Expr
}

// An Operation is values joined by operators, without regard to their precedence, or one value after a prefix.
type Operation struct {
	Span
	Operators []string
	Operands  []Expr
}

// A Case chooses one of Results by Tests. With Subject, the tests are values to compare it with.
// Results has one more than Tests if there is an ELSE.
type Case struct {
	Span
	Subject        Expr
	Tests, Results []Expr
}

// A Row is a list in parentheses. With one item it is just that value; see [Unwrap].
type Row struct {
	Span
	Items []Expr
}

// A Subquery is a query that stands for a value, a list or, after EXISTS, a condition.
type Subquery struct {
	Span
	Query  *Query
	Exists bool
}

// An Opaque is syntax that the parser does not know, with what it could make out in it.
type Opaque struct {
	Span
	// Parts are expressions, in which each word is taken for a column, and any *Query, *Write or *Truncate.
	// One of [Tree.Unknown] also has a *Table for each name that stands where a table may.
	Parts []Node
}

func (*Column) expr()    {}
func (*Proposed) expr()  {}
func (*Star) expr()      {}
func (*Param) expr()     {}
func (*Literal) expr()   {}
func (*Call) expr()      {}
func (*Cast) expr()      {}
func (*Compare) expr()   {}
func (*And) expr()       {}
func (*Or) expr()        {}
func (*Not) expr()       {}
func (*Operation) expr() {}
func (*Case) expr()      {}
func (*Row) expr()       {}
func (*Subquery) expr()  {}
func (*Opaque) expr()    {}

// Unwrap returns e without the parentheses around it.
func Unwrap(e Expr) Expr {
	for {
		row, ok := e.(*Row)
		if !ok || len(row.Items) != 1 {
			return e
		}
		e = row.Items[0]
	}
}
