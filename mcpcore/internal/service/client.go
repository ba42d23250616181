package service

import (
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

// requester returns who sent a request.
func (s *service) requester(req mcp.Request) tools.Requester {
	name := statedName(req)
	if name == "" {
		name = s.clients.recall(userAgent(req))
	}
	return tools.Requester{Session: s.session, Client: name}
}

// statedName returns the client's name from the request or its session.
// The SDK's ClientInfo would encode and decode it.
func statedName(req mcp.Request) string {
	if info, ok := metaOf(req)[mcp.MetaKeyClientInfo].(map[string]any); ok {
		name, _ := info["name"].(string)
		return name
	}
	peer, ok := req.GetSession().(*mcp.ServerSession)
	if !ok || peer == nil {
		return ""
	}
	handshake := peer.InitializeParams()
	if handshake == nil || handshake.ClientInfo == nil {
		return ""
	}
	return handshake.ClientInfo.Name
}

func metaOf(req mcp.Request) map[string]any {
	if listing, ok := req.(*mcp.ListResourcesRequest); ok && listing.Params == nil {
		return nil
	}
	return req.GetParams().GetMeta()
}

func userAgent(req mcp.Request) string {
	extra := req.GetExtra()
	if extra == nil {
		return ""
	}
	agent := extra.Header.Get("User-Agent")
	return agent[:min(len(agent), maxUserAgentBytes)]
}

// clientNames serves the older revisions on a server that keeps no sessions. There a client gives
// its name in initialize alone, and only the User-Agent header ties its later requests to that.
type clientNames struct {
	mu          sync.Mutex
	byUserAgent map[string]string
}

func (c *clientNames) remember(req *mcp.ServerRequest[*mcp.InitializeParams]) {
	if req.Params == nil || req.Params.ClientInfo == nil {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	name := req.Params.ClientInfo.Name
	if !tools.HasCapacity(name) {
		delete(c.byUserAgent, userAgent(req))
		return
	}
	if c.byUserAgent == nil || len(c.byUserAgent) >= maxUserAgents {
		c.byUserAgent = map[string]string{}
	}
	c.byUserAgent[strings.Clone(userAgent(req))] = name
}

// recall falls back on the product that the header names, since initialize may have gone to another replica.
func (c *clientNames) recall(agent string) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if name, ok := c.byUserAgent[agent]; ok {
		return name
	}
	product, _, _ := strings.Cut(agent, "/")
	return product
}
