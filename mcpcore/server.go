// Package mcpcore builds an MCP server for SQL databases from settings and a list of engines.
// It imports no driver and opens no port: the program chooses the engines and the transport.
package mcpcore

import (
	"errors"
	"log/slog"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/console"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/service"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// maxSessionless bounds the sessionless callers that are remembered, of whom an OAuth issuer may name any number.
const maxSessionless = 1000

// A Server holds the databases that its MCP servers share. It is safe for concurrent use.
type Server struct {
	host        *service.Host
	sessionless *service.Sessionless
}

// New checks the settings without reaching any database. The first engine is the default type.
func New(s settings.Settings, engines ...engine.Engine) (*Server, error) {
	if len(engines) == 0 {
		return nil, errors.New("no engine was given")
	}
	if s.Logger == nil {
		s.Logger = slog.New(slog.DiscardHandler)
	}
	registry, err := conns.NewRegistry(&s, engines)
	if err != nil {
		return nil, err
	}
	set, err := tools.NewSet(&s, registry, engines)
	if err != nil {
		registry.Close()
		return nil, err
	}
	for _, db := range registry.All() {
		for _, notice := range db.Notices() {
			s.Logger.Warn(notice, "db", db.Name)
		}
	}
	host := &service.Host{Settings: &s, Registry: registry, Tools: set, Requests: &service.Requests{}}
	return &Server{host: host, sessionless: service.NewSessionless(host, maxSessionless)}, nil
}

// Session returns an MCP server for one client session. What the client connects to
// is its own, and is closed when that session ends.
//
// Tools that the program adds to it are listed and called beside the built-in ones. To use the name
// of a built-in tool, leave that tool out of [settings.Settings.Tools].
func (s *Server) Session(caller settings.Caller) *mcp.Server {
	return s.host.NewServer(caller)
}

// Sessionless returns the MCP server for all of a caller's requests that belong to no session.
// There, connect changes nothing for other calls: it returns a name to pass as db.
// Such names last only while the caller is among the 1,000 most recent, and so do tools that the program
// adds: add them each time, which replaces them.
func (s *Server) Sessionless(caller settings.Caller) *mcp.Server {
	return s.sessionless.Server(caller)
}

// Console returns a web page, with the requests that it makes, on which an operator can watch every caller's
// calls, answer pending writes, undo writes and run SQL. Serve it at the root of a port on loopback, and open it
// as /?token=TOKEN. Call it at most once: from then on the latest calls are kept in memory, and a write that
// its client cannot ask about is left pending.
func (s *Server) Console(token string) http.Handler { return console.New(s.host, token) }

// Close cancels the calls in progress, waits for them and closes every pool. It may be called again.
func (s *Server) Close() error {
	s.host.Requests.Stop()
	s.host.Registry.Close()
	return nil
}
