package engine

// Phrases are a vendor's own words, by the place at which they stand in a statement. The core parses standard SQL
// by itself. Syntax that neither knows still runs, but the guards that need its meaning assume the worst of it.
//
// Each of the Rules is made by [NewPhrases].
type Phrases struct {
	// SelectOptions follow SELECT, and Distinct are those of them that remove duplicate rows.
	SelectOptions, Distinct Rules
	// WriteOptions follow the verb of DML.
	WriteOptions Rules
	// FirstRows follow SELECT or the verb of DML, and limit its rows.
	FirstRows Rules
	// Except are other spellings of EXCEPT.
	Except Rules
	// Filters each begin a clause of a SELECT that holds a condition.
	Filters Rules
	// Endings are the clauses that may close a query or DML and name no table.
	Endings Rules

	// Joins are other ways to join. After one of LateralJoins, a subquery sees the tables before it.
	Joins, LateralJoins Rules
	// TableParts stand between the name of a table and its alias, and TableHints follow the alias.
	TableParts, TableHints Rules
	// TablePeriods are TableParts that an expression follows.
	TablePeriods Rules

	// Comparisons stand between two values as LIKE does, and Operators as + does.
	Comparisons, Operators Rules
	// Prefixes stand before a value, and Suffixes after one.
	Prefixes, Suffixes Rules
	// Literals are constants of several tokens.
	Literals Rules
	// Units may follow the amount of an INTERVAL. Without them, that word is a name like any other.
	Units Words

	// Upserts lead from the rows of an INSERT to the assignments for a row that exists.
	Upserts Rules
	// MultiInserts follow the INSERT that has several INTO clauses.
	MultiInserts Rules
	// ErrorLogs begin the last clause of DML, which copies the rows that fail to another table.
	ErrorLogs Rules
	// RowVersions are the names by which the columns that DML returns may call the changed row.
	RowVersions Words

	// ProcedureCalls stand before the name of a procedure in code, as CALL does.
	// DynamicSQL run a text as SQL, as any other EXECUTE does.
	ProcedureCalls, DynamicSQL Rules
	// Commits end the caller's transaction from stored code, unless they close one that NestedBegins has opened there.
	Commits, NestedBegins Rules

	// CreateOptions stand between CREATE or ALTER and the kind of object.
	CreateOptions Rules
	// Indexes begin an index among the columns of a table, and follow ADD or DROP in ALTER TABLE.
	Indexes Rules
	// ColumnOptions begin the parts of a column's definition that standard SQL lacks, and so end its type.
	ColumnOptions Rules
	// The rest begin actions of ALTER TABLE. A column's new definition follows Redefinitions;
	// its old name and then the definition follow Replacements; the names of columns to drop follow ColumnDrops.
	Redefinitions, Replacements, ColumnDrops Rules
	// RowDrops remove or replace stored rows. Settings leave every stored value as it is.
	RowDrops, Settings Rules
	// Recodings are the ColumnOptions that store text in a character set which may lack some characters.
	Recodings Rules
	// Erasures begin the statements that may lose data though they drop nothing.
	Erasures Rules
	// Subjects begin the statements that the core has no node for, and end where the tables that they act on are named.
	Subjects Rules
}

// NewPhrases indexes phrases that are written as for [Rule.Match].
func NewPhrases(phrases string) Rules { return NewRules(Rule{Match: phrases}) }
