// Package service speaks MCP for one caller: it answers the protocol's requests from the tools and resources.
package service

import (
	"cmp"
	"context"
	"runtime/debug"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// A Host is what the services of one server share.
type Host struct {
	Settings *settings.Settings
	Registry *conns.Registry
	Tools    *tools.Set
	Requests *Requests
}

// A service is the MCP server of one session.
type service struct {
	*Host
	server   *mcp.Server
	session  *conns.Session
	identity *mcp.Implementation
	start    sync.Once
	clients  knownClients
}

// NewServer returns an MCP server for one MCP session, which releases what that opened when it ends.
func (h *Host) NewServer(caller settings.Caller) *mcp.Server {
	return h.newService(caller, false).server
}

func (h *Host) newService(caller settings.Caller, shared bool) *service {
	s := &service{Host: h}
	s.session = h.Registry.NewSession(caller, shared, s.resourcesChanged)
	options := &mcp.ServerOptions{
		Instructions: h.Tools.Instructions(s.session),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
		// What a caller sees depends on who they are.
		SetCacheable: func(_ context.Context, _ mcp.Request, c *mcp.Cacheable) { c.CacheScope = "private" },
	}
	if h.Tools.OffersResources() {
		options.CompletionHandler = s.complete
	}
	s.identity = &mcp.Implementation{Name: engine.ApplicationName, Version: cmp.Or(h.Settings.Version, "dev")}
	s.server = mcp.NewServer(s.identity, options)
	s.addResources()
	s.server.AddReceivingMiddleware(s.receive)
	return s
}

// receive answers the methods whose results depend on the session, in place of the SDK's fixed lists.
func (s *service) receive(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (result mcp.Result, err error) {
		s.start.Do(func() { s.begin(req) })
		ctx, done := s.Requests.Begin(ctx)
		defer done()
		defer func() {
			cause := recover()
			if cause != nil {
				s.Settings.Logger.ErrorContext(ctx, "panic",
					"method", method, "value", cause, "stack", string(debug.Stack()))
				result, err = nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "internal error"}
			}
		}()
		switch req := req.(type) {
		case *mcp.CallToolRequest:
			if s.Tools.Offers(req.Params.Name) || !isAdded(ctx, req, next) {
				return s.callTool(ctx, req, done)
			}
		case *mcp.ServerRequest[*mcp.InitializeParams]:
			s.clients.remember(req)
			return s.greet(ctx, method, req, next)
		case *mcp.ServerRequest[*mcp.DiscoverParams]:
			return s.greet(ctx, method, req, next)
		case *mcp.ReadResourceRequest:
			if req.Params.URI == viewURI && s.requester(req).View {
				return readView(), nil
			}
		case *mcp.ListToolsRequest:
			return s.listTools(ctx, req, next)
		case *mcp.ListResourcesRequest:
			return s.listResources(ctx, req, func() (mcp.Result, error) { return next(ctx, method, req) })
		}
		return next(ctx, method, req)
	}
}

func (s *service) begin(first mcp.Request) {
	s.session.Start()
	if peer, ok := first.GetSession().(*mcp.ServerSession); ok && !s.session.Shared {
		go func() {
			_ = peer.Wait() // however it ended, it has ended
			s.session.Close()
		}()
	}
}
