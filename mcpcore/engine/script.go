package engine

import "context"

// Script describes the files that an engine's own client runs. With the zero Script, a script is
// statements that end with semicolons, each of which could be a step of a transaction.
//
// Each of the Rules is matched at the start of a statement, and only [Rule.Match] and [Rule.Instead] count.
type Script struct {
	// Commands are the lines that the client acts on itself. The first that matches applies.
	Commands []Command
	// OneLine are the words that begin a statement which needs no semicolon at the end of its line.
	OneLine Words
	// PlainLineEnds says that the client sends LF for each CRLF, also inside a string.
	PlainLineEnds bool
	// Scoped are the words and variables that tie a statement to the others of its batch, as a declaration does.
	// From there on the batch is sent as one block. It is for a dialect with [Grammar.Continuations].
	Scoped Words
	// Loads add to one table the rows that follow them in the script, up to a line that holds only LoadEnd.
	// Their second word begins the table's name, which a list of columns may follow. See [Statement.Input].
	Loads   Rules
	LoadEnd string

	// Refused are turned down if they touch the session or the transaction, although a script may do that.
	Refused Rules
	// Begins, Commits and Rollbacks are not sent: the core does what they say.
	Begins, Commits, Rollbacks Rules
	// BeginsWithOptions are sent as the first statement of a new transaction.
	BeginsWithOptions Rules
	// Savepoints and Rewinds set a savepoint and go back to one, and end with its name.
	// Controls are the other statements that alter a transaction without ending it.
	Savepoints, Rewinds, Controls Rules
	// Beyond have none of the meanings that follow, although they begin as those do.
	Beyond Rules
	// Settings change only the session. EarlySettings do too, but not inside a transaction.
	Settings, EarlySettings Rules
	// Locks take or free locks of the session, and may commit.
	// Any other statement that leaves state in the session counts as code.
	Locks Rules
	// Redirects change which table a name without a schema means.
	Redirects Rules
	// Alone may commit, which they cannot do after other changes.
	Alone Rules
	// NewValues add the value in their first string, which cannot be used before a commit.
	NewValues Rules

	// Reading names the settings by which the session reads text. It differs between dialects that read differently.
	Reading string
	// RawBytes says that the script has declared its encoding, so that its strings need not be UTF-8.
	RawBytes bool
	// Foresee, unless nil, returns the dialect that holds after a statement that changes the session, given the
	// text of its tokens. It does no I/O, and fails with an [*Error] if it cannot tell.
	Foresee func(tokens []string) (*Dialect, error)
}

// A Command is a line for the client, which stands where a statement could begin.
type Command struct {
	// Starts are the ways in which the line may begin, separated by bars. Case is ignored.
	// One that ends with a letter matches only a whole word.
	Starts string
	Action CommandAction
}

// CommandAction is what becomes of a [Command].
type CommandAction int

// The actions.
const (
	CommandRefuse    CommandAction = iota // the script is not run
	CommandSkip                           // it only changes what the client prints or allows
	CommandDelimiter                      // the next word ends statements from here on
	CommandStop                           // the rest of the script is not read
)

// A Scripter is a [Conn] that can give its session over to one script.
type Scripter interface {
	// Dedicate returns the session as one in which settings, variables and temporary objects outlive
	// transactions, and whose Dialect follows the settings. The core closes the Scripter afterwards.
	Dedicate(ctx context.Context, needs ScriptNeeds) (Conn, error)
}

// ScriptNeeds is what a script asks of its session.
type ScriptNeeds struct {
	// Bounds holds the timeouts that apply until the script sets its own.
	Bounds Statement
	// Lasting says that something in the session must last from one transaction to the next.
	Lasting bool
}
