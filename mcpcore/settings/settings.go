// Package settings holds what an operator decides about a server. It is plain data:
// reading it from flags, variables or files is the program's job.
package settings

import (
	"io"
	"log/slog"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// Settings configures a server. The zero value is an unconnected server with the default policy.
type Settings struct {
	// Policy is the ceiling for every connection.
	Policy Policy
	// Connections are the configured databases. Every caller shares their pools.
	Connections []Connection
	// Default names the connection that a session starts on. Empty means the first.
	Default string
	// FixedConnections stops the connect tool from taking new targets.
	FixedConnections bool
	// Tools, unless empty, names the only tools and saved queries to offer.
	Tools   []string
	Queries []SavedQuery
	// TableFormat makes "table" the default format of the query tool, in place of "objects".
	TableFormat bool
	// ExportDir, unless empty, is the folder in which the query tool may save results.
	ExportDir string
	// ImportDir, unless empty, is the folder from which tools may read files. They may read those of ExportDir too.
	ImportDir string
	// UndoDir, unless empty, is the folder that keeps what it takes to undo writes. Otherwise that is kept in memory.
	UndoDir string
	// OneCall says that the program ends after a single call, so that an undo kept in memory would be of no use.
	OneCall bool
	// Audit, unless nil, takes one JSON line in each Write. If it has a method Sync() error,
	// that is called before a write runs.
	Audit io.Writer
	// Observe, unless nil, is told of each finished tool call. It must be quick and safe for concurrent use.
	Observe func(Call)
	// Logger is silent if nil.
	Logger *slog.Logger
	// Version is the version that the server reports to clients.
	Version string
}

// Connection is a configured database.
type Connection struct {
	Name string
	// Description tells the model what the database is for.
	Description string
	// URL, unless empty, is a connection string or a file's path. Target supplies what it leaves out.
	URL    string
	Target engine.Config
	// Policy can only tighten that of the server.
	Policy Policy
}

// Caller is who is asking, and what they may use.
type Caller struct {
	// Name identifies the caller, and appears in the audit log.
	Name string
	// Local marks whoever runs the program. All such callers can undo each other's writes, whatever their names.
	Local bool
	// Mode, unless zero, lowers the mode of every connection.
	Mode engine.Mode
	// Connections, unless nil, names the only connections that the caller may use.
	// Such a caller cannot connect to new targets.
	Connections []string
}

// Call summarises a finished tool call.
type Call struct {
	Tool, Connection string
	// Code is empty on success.
	Code     engine.Code
	Rows     int64
	Duration time.Duration
}

// SavedQuery is a statement that is offered as a tool of its own.
type SavedQuery struct {
	Name, Description string
	// SQL refers to parameters as :name.
	SQL    string
	Params []Param
	// Connection, unless empty, is the only connection that it runs on.
	Connection string
	// Write makes it run as the execute tool does, and not as the query tool.
	Write bool
}

// Param is an argument of a saved query.
type Param struct {
	Name, Description string
	// Type is "string" (the default), "integer", "number" or "boolean".
	Type string
	// Optional makes a missing argument take Default, or NULL if that is nil.
	Optional bool
	Default  *string
}
