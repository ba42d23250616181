package service

import (
	"reflect"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
)

// The bounds on what is remembered of one caller's clients.
const (
	maxUserAgents     = 16
	maxUserAgentBytes = 200
)

// A client is what a client's program says of itself.
type client struct {
	name       string
	showsViews bool
}

// requester returns who sent a request.
func (s *service) requester(req mcp.Request) tools.Requester {
	from, stated := statedClient(req)
	if from.name == "" {
		recalled := s.clients.recall(userAgent(req))
		from.name = recalled.name
		from.showsViews = from.showsViews || recalled.showsViews && !stated
	}
	return tools.Requester{Session: s.session, Client: from.name, View: from.showsViews}
}

// statedClient reads the request or its session, and reports whether the request gives capabilities of its own.
// The SDK's ClientInfo and ClientCapabilities would encode and decode them.
func statedClient(req mcp.Request) (from client, hasCapabilities bool) {
	if peer, ok := req.GetSession().(*mcp.ServerSession); ok && peer != nil {
		from = clientOf(peer.InitializeParams())
	}
	meta := metaOf(req)
	if info, ok := meta[mcp.MetaKeyClientInfo].(map[string]any); ok {
		from.name, _ = info["name"].(string)
	}
	capabilities, hasCapabilities := meta[mcp.MetaKeyClientCapabilities].(map[string]any)
	if hasCapabilities {
		extensions, _ := capabilities["extensions"].(map[string]any)
		from.showsViews = showsViews(extensions)
	}
	return from, hasCapabilities
}

func clientOf(handshake *mcp.InitializeParams) (from client) {
	if handshake != nil && handshake.ClientInfo != nil {
		from.name = handshake.ClientInfo.Name
	}
	if handshake != nil && handshake.Capabilities != nil {
		from.showsViews = showsViews(handshake.Capabilities.Extensions)
	}
	return from
}

func metaOf(req mcp.Request) map[string]any {
	params := req.GetParams()
	if params == nil || reflect.ValueOf(params).IsNil() {
		return nil
	}
	return params.GetMeta()
}

func userAgent(req mcp.Request) string {
	extra := req.GetExtra()
	if extra == nil {
		return ""
	}
	agent := extra.Header.Get("User-Agent")
	return agent[:min(len(agent), maxUserAgentBytes)]
}

// knownClients serves the older revisions on a server that keeps no sessions. There a client describes
// itself in initialize alone, and only the User-Agent header ties its later requests to that.
type knownClients struct {
	mu          sync.Mutex
	byUserAgent map[string]client
}

func (c *knownClients) remember(req *mcp.ServerRequest[*mcp.InitializeParams]) {
	if req.Params == nil || req.Params.ClientInfo == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	from := clientOf(req.Params)
	if !tools.HasCapacity(from.name) && !from.showsViews {
		delete(c.byUserAgent, userAgent(req))
		return
	}
	if c.byUserAgent == nil || len(c.byUserAgent) >= maxUserAgents {
		c.byUserAgent = map[string]client{}
	}
	from.name = strings.Clone(from.name[:min(len(from.name), maxUserAgentBytes)])
	c.byUserAgent[strings.Clone(userAgent(req))] = from
}

// recall falls back on the product that the header names, since initialize may have gone to another replica.
func (c *knownClients) recall(agent string) client {
	c.mu.Lock()
	defer c.mu.Unlock()
	if from, ok := c.byUserAgent[agent]; ok {
		return from
	}
	product, _, _ := strings.Cut(agent, "/")
	return client{name: product}
}
