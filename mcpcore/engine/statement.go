package engine

import (
	"errors"
	"io"
	"strings"
	"time"
)

// Kind is what the gate found a statement to be.
type Kind int

// The kinds of statement.
const (
	KindRead  Kind = iota // changes nothing
	KindWrite             // changes rows
	KindAdmin             // anything else: DDL, maintenance, a procedure call; it may commit on its own
)

// A Statement is one SQL statement with its bounds.
type Statement struct {
	SQL  string
	Kind Kind
	// Verb is the leading keyword in upper case, looking past any WITH clause.
	Verb string
	// Params are bound by position, never pasted into SQL.
	Params []Value
	// ParamTypes, unless nil, has for each of Params the type that its marker meets, spelt as [Column.Type] is.
	// An entry is empty where that is not known. The core fills it only if [Dialect.NeedsType] asks for it.
	ParamTypes []string
	// Unbound counts the markers of a statement that has no Params, and is only to be planned for any values.
	Unbound int
	// MaxRows, unless zero, is the most rows that the sink will take. An engine may use it to stop
	// the server early, but never by rewriting SQL, and never so that a write does less.
	MaxRows int
	// MaxCellBytes, unless zero, lets an engine pass only that much of a value; see [Value.Omitted].
	MaxCellBytes int
	// Timeout, unless zero, is also set on the server, where it holds even if this process dies.
	Timeout time.Duration
	// LockTimeout, unless zero, bounds the wait for locks.
	LockTimeout time.Duration
	// Vet, unless nil, makes the engine refuse the statement, without running it, if it reaches
	// a user-defined routine that could get past the engine's guard or beyond the statement's Kind.
	Vet *Vet
	// Notify, unless nil, is given each notice and warning that the database sends about the statement.
	Notify func(text string)
	// NextSink, unless nil, returns the sink for each result set after the first. Without it those are dropped.
	NextSink func() Sink
	// Input, unless nil, holds the rows of one of [Script.Loads]. If reading it fails, so does the statement.
	Input io.Reader
	// Session marks a script's statement that changes no rows, but only the session or its transaction.
	Session bool
	// Copies marks a statement of the core's own that reads or restores rows as a [RowCopier] described.
	// Borrows says that it holds pieces of the caller's SQL, with their parameters.
	Copies, Borrows bool
	// AddedReturning marks a statement whose RETURNING clause is all the core's, and must not change what it stores.
	AddedReturning bool
	// Load, unless nil, marks a statement made from an [InsertForm]. It must fail rather than store another value.
	Load *Load
	// Bulk says that Params holds many rows of Load, one after another, and SQL is only a model. A failure
	// that is about one of them has its number in [Error.InputLine].
	Bulk bool
	// Count, unless nil, asks [Tx.Exec] for the rows that change; see [CopySyntax.Counting].
	Count *Count
}

// Two entries of [Statement.ParamTypes] for a marker that meets an expression or a literal, which has no declared type.
const (
	NumberType = "numeric"
	TextType   = "text"
)

// Vet lists what a statement mentions. Names are unquoted and folded as the dialect folds them.
type Vet struct {
	// Calls are the routines that the statement may call.
	Calls []Name
	// Names are its distinct identifiers and most of its keywords. They include any table or view that it uses.
	Names []string
	// Allowed are the routines that the operator vouches for; see [Vet.Allows].
	Allowed []string
	// Counted also refuses a routine that changes rows, since [Result.AffectedRows] would leave those out.
	Counted bool
}

// Allows reports whether the operator vouches for a routine, by its name or by schema.name, in any case.
func (v *Vet) Allows(routine Name) bool {
	for _, allowed := range v.Allowed {
		if strings.EqualFold(allowed, routine.Name) || strings.EqualFold(allowed, routine.String()) {
			return true
		}
	}
	return false
}

// Result is the outcome of a statement that may write.
type Result struct {
	// AffectedRows counts the rows that the statement itself matched, without those of triggers.
	AffectedRows int64
	// IdleRows counts those of an UPDATE that already had their values, where the server says so.
	IdleRows int64
	// InsertID is the generated key in decimal digits, or empty if this statement made none.
	InsertID string
	// Committed reports that the server ended the transaction on its own, keeping the earlier statements,
	// and this one if it succeeded. The engine then puts later statements into a new transaction.
	Committed bool
}

// A Sink receives one result: Columns once, even if there is no row, then Row for each row.
type Sink interface {
	Columns(names []string) error
	// Row may not keep values, or the bytes that they point to, after it returns.
	Row(values []Value) error
}

// ErrStop is returned by a [Sink] that wants no more rows.
var ErrStop = errors.New("no more rows wanted")
