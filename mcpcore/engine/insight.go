package engine

import "context"

// An Explainer is a [Conn] that can show a statement's plan.
type Explainer interface {
	// Explain sends the plan of a read or a write to sink, as the database's own rows, and returns what
	// stands out in it. It changes nothing. It runs the statement only with analyze, which the core
	// sets for reads alone, and then under the same guard as [Conn.Read].
	Explain(ctx context.Context, stmt Statement, analyze bool, sink Sink) ([]PlanStep, error)
}

// An IndexTester is an [Explainer] that may be able to plan a statement as if an index existed.
type IndexTester interface {
	// TestIndex returns the planner's cost of a statement without the index and with it, or zeros if the server
	// has no way to tell. It runs neither of them, and changes nothing.
	TestIndex(ctx context.Context, stmt Statement, createIndex string) (before, after float64, err error)
}

// IndexKey is a part of an index that is more than a plain column.
type IndexKey struct {
	// SQL is a column or, if Computed, a call or an expression in parentheses. Type is that of its first column.
	SQL, Type string
	Computed  bool
	// Like says that it must serve LIKE with a pattern that begins with plain text.
	Like bool
}

// PlanStep holds the facts about one step of a plan. The core turns them into findings.
type PlanStep struct {
	// Operation is the database's name for the step.
	Operation string
	// Table is the table that the step reads, or its alias if the plan gives only that.
	Table Name
	// FullScan marks a step that reads every row of Table.
	FullScan bool
	// Filter is the condition that the step applies, if the plan gives it.
	Filter string
	// Spilled marks a sort or a hash that went to disk.
	Spilled bool
	// EstimatedRows and ActualRows are for one run of the step, and count only if Measured is set.
	EstimatedRows, ActualRows float64
	Measured                  bool
}

// A Prober is a [Conn] that can look for trouble on its server.
// Duplicate indexes and foreign keys without an index need no probe: the core finds them in the catalog.
type Prober interface {
	// Probes does no I/O.
	Probes() []Probe
}

// Topic is an area of diagnosis.
type Topic string

// The topics.
const (
	TopicActivity    Topic = "activity"
	TopicSlowQueries Topic = "slow_queries"
	TopicIndexes     Topic = "indexes"
	TopicHealth      Topic = "health"
)

// A Probe is one query for findings, which the core runs with [Conn.Read].
type Probe struct {
	Topic Topic
	// Name says what the probe looks at, such as "blocked statements".
	Name string
	// SQL returns a few findings, worst first, in five columns, of which the last three may be NULL:
	// severity ("critical", "warning" or "info"), a one-sentence summary, advice, the unqualified name of
	// the table concerned, and the text of the statement concerned. Only the last may hold users' data.
	// A row of severity "unavailable" says in its summary what the account cannot see.
	// SQL is empty when the engine has no way to look.
	SQL string
	// Remedy says what to install or grant when SQL fails, or why there is none.
	Remedy string
}
