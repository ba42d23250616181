package engine

// Secrets says where an engine's SQL holds passwords and keys, which the audit log leaves out.
// The core itself knows the word "password", and the password of a URL.
type Secrets struct {
	// Names are the endings, in any case, of the keywords, options, variables and columns whose value is a secret.
	// They also mark a secret inside a string, as in a connection string.
	Names []string
	// Clauses are the other places.
	Clauses []SecretClause
	// Keywords may stand where a clause has a secret, and are not one.
	Keywords Words
}

// A SecretClause is a part of a statement that holds secrets. It lasts to the end of the statement.
type SecretClause struct {
	// Begins holds the phrases that begin it, separated by semicolons. A phrase is words, in any case.
	Begins string
	// After are the keywords and symbols that come before a secret, which need not be quoted.
	// With none, every string of the clause is a secret.
	After Words
}
