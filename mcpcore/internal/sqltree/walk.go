package sqltree

// Inspect calls visit for n and, unless that returns false, for each node below it.
func Inspect(n Node, visit func(Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	w := walker(func(child Node) { Inspect(child, visit) })
	w.statement(n)
	w.source(n)
	w.expr(n)
	w.definition(n)
}

// All returns each node of type T in n, at any depth, outer ones first.
func All[T Node](n Node) (found []T) {
	Inspect(n, func(child Node) bool {
		if wanted, ok := child.(T); ok {
			found = append(found, wanted)
		}
		return true
	})
	return found
}

// A walker is called for each child of a node.
type walker func(Node)

func each[T Node](w walker, children []T) {
	for _, child := range children {
		w(child)
	}
}

// optional keeps a nil pointer from becoming a Node that is not nil.
func optional[T any, P interface {
	*T
	Node
}](w walker, child P) {
	if child != nil {
		w(child)
	}
}

func (w walker) statement(n Node) {
	switch n := n.(type) {
	case *Explain:
		w(n.Statement)
	case *Query:
		optional(w, n.With)
		w(n.Body)
		w.tail(&n.Tail)
	case *With:
		each(w, n.Tables)
	case *CTE:
		w(n.Query)
		optional(w, n.Search)
	case *Select:
		each(w, n.DistinctOn)
		each(w, n.Items)
		each(w, n.From)
		w(n.Where)
		each(w, n.GroupBy)
		w(n.Having)
		each(w, n.Extras)
	case *Item:
		w(n.Value)
	case Order:
		w(n.Value)
	case *SetOp:
		each(w, n.Branches)
	case *Values:
		each(w, n.Rows)
	case *Write:
		w.write(n)
	case *Assignment:
		w(n.Value)
	case *Conflict:
		each(w, n.Keys)
		w(n.KeyFilter)
		each(w, n.Set)
		w(n.Where)
	case *MergeAction:
		each(w, n.Conditions)
		each(w, n.Set)
		optional(w, n.Row)
	case *Truncate:
		each(w, n.Tables)
	}
}

func (w walker) write(n *Write) {
	optional(w, n.With)
	each(w, n.Targets)
	optional(w, n.Rows)
	each(w, n.Set)
	each(w, n.From)
	w(n.Where)
	each(w, n.Conflicts)
	each(w, n.Actions)
	each(w, n.Outputs)
	each(w, n.Also)
	each(w, n.Returning)
	optional(w, n.ErrorLog)
	w.tail(&n.Tail)
}

func (w walker) tail(t *Tail) {
	each(w, t.OrderBy)
	each(w, t.Limits)
	each(w, t.Extras)
	optional(w, t.Unknown)
}

func (w walker) source(n Node) {
	switch n := n.(type) {
	case *Table:
		optional(w, n.Call)
		each(w, n.Extras)
	case *Derived:
		w(n.Query)
	case *Join:
		w(n.First)
		each(w, n.Steps)
		optional(w, n.Unknown)
	case *JoinStep:
		w(n.Source)
		w(n.On)
	}
}

func (w walker) expr(n Node) {
	switch n := n.(type) {
	case *Call:
		each(w, n.Args)
		each(w, n.Extras)
	case *Cast:
		w(n.Value)
	case *Compare:
		w(n.Left)
		each(w, n.Right)
	case *And:
		each(w, n.Terms)
	case *Or:
		each(w, n.Terms)
	case *Not:
		w(n.Term)
	case *Operation:
		each(w, n.Operands)
	case *Case:
		w(n.Subject)
		each(w, n.Tests)
		each(w, n.Results)
	case *Row:
		each(w, n.Items)
	case *Subquery:
		w(n.Query)
	case *Opaque:
		each(w, n.Parts)
	}
}

func (w walker) definition(n Node) {
	switch n := n.(type) {
	case *CreateTable:
		each(w, n.Columns)
		each(w, n.Constraints)
		optional(w, n.Query)
	case *CreateView:
		w(n.Query)
	case *CreateIndex:
		each(w, n.Keys)
		w(n.Where)
	case *Alter:
		each(w, n.Actions)
	case *Action:
		optional(w, n.Column)
		optional(w, n.Constraint)
		w(n.Value)
	case *ColumnDef:
		w(n.Default)
		w(n.Generated)
		each(w, n.Constraints)
	case *Constraint:
		each(w, n.Keys)
		w(n.Check)
	}
}
