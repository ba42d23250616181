package engine

// Lexis says how a dialect splits text into tokens. The zero Lexis is standard SQL: 'strings' and
// "names" with doubled quotes, -- and /* */ comments, and the marker of [Dialect.Placeholder].
//
// The gate is only as good as this description, so it must follow the session's settings.
type Lexis struct {
	// Backslashes makes a backslash escape the next character of a string.
	Backslashes bool
	// DoubleQuotedStrings makes "text" a string rather than a name.
	DoubleQuotedStrings bool
	// StringPrefixes are the words that belong to a string that follows at once, as in N'text'.
	StringPrefixes Words
	// EscapeStrings adds E'text', with backslash escapes, and strings that go on after a line break.
	EscapeStrings bool
	// UnicodeEscapes adds U&'text' and U&"name".
	UnicodeEscapes bool
	// DollarQuotes adds $tag$text$tag$. DollarBodies keeps it to definitions, as servers
	// that claim the same version may take it for names.
	DollarQuotes, DollarBodies bool
	// BackslashNull adds \N, which stands for NULL.
	BackslashNull bool
	// DelimitedStrings adds q'[text]' and nq'[text]'.
	DelimitedStrings bool

	// Backticks adds `name`.
	Backticks bool
	// Brackets adds [name]; with DoubledBrackets, ]] stands for ] inside it.
	Brackets, DoubledBrackets bool
	// StringNames lets a string stand for a name where only a name may come.
	StringNames bool
	// NameStart and NamePart are the ASCII characters, besides letters, digits and the underscore,
	// that may begin and continue an unquoted name.
	NameStart, NamePart string
	// DigitNames lets an unquoted name begin with digits. Without it, a number that touches a word
	// is refused, unless the word is one of NumberSuffixes.
	DigitNames     bool
	NumberSuffixes Words
	// MaxNameBytes, unless zero, is the length to which the server silently cuts a name.
	MaxNameBytes int

	// NestedComments makes /* */ nest.
	NestedComments bool
	// HashComments makes # begin a line comment.
	HashComments bool
	// SpacedDashes makes -- begin a comment only before white space.
	SpacedDashes bool
	// ReturnEndsComment makes a carriage return end a line comment, as a line feed does.
	ReturnEndsComment bool
	// ExecutableComments are the marks that, after /* and before an optional version number,
	// make a comment that some server runs. RunsComment reports whether this one does.
	ExecutableComments []string
	RunsComment        func(mark string, version int) bool
	// CommentsInExecutable lets one that this server runs hold /* and */, though another server might find
	// its end elsewhere. The core sets it for a script in full mode.
	CommentsInExecutable bool

	// Variables adds @name and @@name.
	Variables bool
	// NamedMarkers are the characters that begin a named parameter marker, as in :name.
	NamedMarkers string
	// MarkersInOrder binds one value to each marker in turn, whatever its number or name.
	MarkersInOrder bool
	// KeyColons says that a colon may also part a key from its value, or lead a field. MarkersInOrder implies it.
	KeyColons bool
	// Separator is what the engine's own client takes, alone on a line, for the end of a batch.
	Separator string
	// Strict is for a server whose lexer is not published. It refuses what that lexer might read in
	// two ways: other characters than letters and digits in names, and unusual line breaks in comments.
	Strict bool
}

// Grammar says what a dialect's statements, clauses and built-in routines do.
// The core itself knows parentheses, WITH, qualified names and calls.
type Grammar struct {
	// Statements are matched at the start of a statement. One that matches none is refused.
	Statements Rules
	// Clauses are matched at every token of a statement, unless it is a definition or has a body.
	Clauses Rules
	// Routines are matched, in the same statements, at the last part of the name of each call.
	Routines Rules
	// Catalogs are matched at each part of the name of a table that DML changes.
	Catalogs Rules
	// PlanOptions may follow the phrase of a [FormPlan] or [FormPrefix] statement, bare or in
	// parentheses. One of [FormPrefix] makes the statement run.
	PlanOptions Rules
	// Hints are matched at every token of a /*+ */ comment.
	Hints Rules

	// Continuations, unless nil, says that statements need no semicolon between them. Outside
	// parentheses, whatever Statements matches then begins a second statement, unless it is part of
	// a phrase in Continuations or in [Rule.Takes].
	Continuations Rules
	// Compounds are the words, besides BEGIN, that open a nested block in a [FormBlock] statement,
	// and that follow its END. With none, blocks do not nest.
	Compounds Words
	// Reserved are the words that must be quoted to be names.
	Reserved Words
	// Phrases are what the parser needs to know besides standard SQL.
	Phrases Phrases

	// FieldCalls makes value.name a call of name(value). BareCalls makes any name a possible call.
	FieldCalls, BareCalls bool
	// JoinedTargets lets UPDATE and DELETE change any table of a join.
	JoinedTargets bool
	// IndirectTargets lets the target of DML be a name from its WITH clause, or an alias from its FROM clause.
	IndirectTargets bool
	// HavingSeesAliases makes a name in HAVING mean a column of the result, before one of a table.
	HavingSeesAliases bool
	// CoercesText makes a text equal to the number or the date that it begins with.
	CoercesText bool
	// SharedColumns is where * puts the columns that USING or NATURAL joins on.
	SharedColumns SharedColumns
	// PlansEvaluate says that planning a statement may evaluate parts of it.
	PlansEvaluate bool
}

// SharedColumns is an order for the columns of a join in which both sides share some.
type SharedColumns int

// The orders.
const (
	SharedAsListed  SharedColumns = iota // first, as USING lists them; this is standard SQL
	SharedAsInTable                      // first, as the leading table has them; in a RIGHT JOIN the right one leads
	SharedInPlace                        // where the left side has them; a comma joins as JOIN does
)
