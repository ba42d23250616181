// Package engine is the contract between the server's core and a database adapter.
// It depends on the standard library alone.
//
// The core owns pooling, retries, the statement gate, budgets and the transaction loop.
// An adapter supplies single sessions and the facts about its database. To write one:
//
//   - implement [Engine], [Connector], [Conn] and [Tx], and any of [Explainer] and [Prober];
//   - describe the SQL in a [Dialect];
//   - make [Conn.Read] harmless on its own, as if there were no gate in front of it;
//   - never send a statement twice, and never read the process's environment;
//   - return failures as [*Error], with no password in them;
//   - pass the conformance suite in package enginetest.
package engine

import (
	"context"
	"errors"
)

// An Engine makes connectors for one kind of database.
type Engine interface {
	Info() Info
	// Open checks cfg and keeps it. It does not reach the database.
	Open(cfg Config) (Connector, error)
}

// Info says how settings and connection strings name an engine.
type Info struct {
	// Name is the value of DB_TYPE, in lower case.
	Name string
	// Aliases are other spellings of Name, and URL schemes, in lower case.
	Aliases []string
	// DefaultPort is zero for an engine whose databases are files.
	DefaultPort int
	// Keywords are the keys, in lower case, that mark a "key=value;" string as meant for this engine.
	Keywords []string
	// HostLists reports that [Config.Host] may list hosts with commas, each with a port of its own or none.
	// A list of ports then stays among the options.
	HostLists bool
	// Secrets is here and not in the [Dialect], since a statement is logged even if no session has read it.
	Secrets Secrets
}

// A TargetParser is an [Engine] with connection strings in a syntax of its own.
type TargetParser interface {
	// ParseTarget reports false for a string that it leaves to the common parser.
	ParseTarget(text string) (cfg Config, ok bool, err error)
}

// A Connector opens sessions on one database. It is safe for concurrent use.
type Connector interface {
	Connect(ctx context.Context) (Conn, error)
	// Target names the database for people, with no secret: an address or a file's full path.
	Target() string
	// Notices lists what the user should know so far, such as a skipped option or a created file.
	Notices() []string
	// Close is called once, after every session is closed.
	Close() error
}

// A ModeLimiter is a [Connector] whose connection string can restrict access, as a read-only option does.
type ModeLimiter interface {
	// MaxMode returns the most that the string allows, which is [Full] if it restricts nothing. It does no I/O.
	MaxMode() Mode
}

// A Conn is one database session, used by one goroutine at a time.
//
// When a method's context ends, the work stops on the server within a second and the method
// returns an error that wraps the context's. It returns in bounded time even if the network is silent.
// No method leaves a transaction, a lock or a setting behind for the next user of the session.
type Conn interface {
	// Dialect describes SQL as this session reads it. It does no I/O.
	Dialect() *Dialect
	// Read runs one statement under the engine's read-only guard and always rolls back.
	// When the sink returns [ErrStop], Read abandons the other rows without fetching them and returns nil.
	Read(ctx context.Context, stmt Statement, sink Sink) error
	// Begin starts a transaction that may write. It must reach the server, so that a dead session
	// is found here, while trying again is still safe. The context governs only this call.
	Begin(ctx context.Context) (Tx, error)
	// Exec is [Tx.Exec] for a statement that cannot run inside a transaction.
	Exec(ctx context.Context, stmt Statement, sink Sink) (Result, error)
	Inspector
	// Server reports on the database server and the account.
	Server(ctx context.Context) (Server, error)
	Ping(ctx context.Context) error
	// Usable reports whether the session may serve another call. It does no I/O.
	Usable() bool
	Close() error
}

// A Tx is an open transaction. The core ends it with exactly one Commit or Rollback.
type Tx interface {
	// Exec runs one statement to its end, even after the sink returns [ErrStop], unless it is a [KindRead].
	// The sink is called only if the statement returns rows. [Result.Committed] is valid on failure too.
	Exec(ctx context.Context, stmt Statement, sink Sink) (Result, error)
	// Commit fails with [CodeSQL] only when the server said that it did not commit.
	// The core takes any other failure to mean that the outcome is unknown.
	Commit(ctx context.Context) error
	// Rollback returns [ErrPartialRollback] when the server kept some of the changes.
	Rollback(ctx context.Context) error
}

// ErrPartialRollback reports changes to tables that cannot roll back.
var ErrPartialRollback = errors.New("changes to non-transactional tables were not rolled back")

// Server describes a database server and the account in use.
type Server struct {
	Product string
	Version string
	// TLS is the protocol version, or empty for a session in the clear or a file.
	TLS string
	// Rights are the account's notable rights.
	Rights []Right
	// MissingGuards says in a sentence each which protections this server cannot give.
	MissingGuards []string
}

// A Right is something that the account may do.
type Right struct {
	Name string
	// NeededBy is the lowest mode with a use for it.
	NeededBy Mode
}
