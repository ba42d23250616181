package service

import (
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// Sessionless keeps a service for each of the most recent callers whose requests belong to no session.
type Sessionless struct {
	host  *Host
	limit int

	mu       sync.Mutex
	byCaller map[string]*recentCaller
	clock    uint64
}

type recentCaller struct {
	*service
	lastUse uint64
}

// NewSessionless remembers up to limit callers, besides those with a request in progress.
func NewSessionless(host *Host, limit int) *Sessionless {
	return &Sessionless{host: host, limit: limit, byCaller: map[string]*recentCaller{}}
}

// Server returns the MCP server for a caller's requests.
func (s *Sessionless) Server(caller settings.Caller) *mcp.Server {
	key := fmt.Sprintf("%#v", caller)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byCaller[key] == nil {
		for len(s.byCaller) >= s.limit {
			if !s.forgetOne() {
				break
			}
		}
		s.byCaller[key] = &recentCaller{service: s.host.newService(caller, true)}
	}
	s.clock++
	s.byCaller[key].lastUse = s.clock
	return s.byCaller[key].server
}

// forgetOne drops the caller who has been idle longest, and closes what they had opened.
func (s *Sessionless) forgetOne() bool {
	var oldest *recentCaller
	var oldestKey string
	for key, caller := range s.byCaller {
		if (oldest == nil || caller.lastUse < oldest.lastUse) && caller.idle() {
			oldest, oldestKey = caller, key
		}
	}
	if oldest == nil {
		return false
	}
	delete(s.byCaller, oldestKey)
	go oldest.session.Close() // a silent database must not hold up other callers
	return true
}

func (r *recentCaller) idle() bool {
	for range r.server.Sessions() {
		return false
	}
	return true
}
