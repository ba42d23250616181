package tools

import (
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
)

// A Requester is who a request comes from.
type Requester struct {
	Session *conns.Session
	// Client is the name that the client's program gives itself.
	Client string
	// View says that the client shows the view, and Console that the request is the console's.
	View, Console bool
}

// ConsoleName is the identity of the console.
const ConsoleName = "console"

// Identity names who acts: the session's caller, unless the console has borrowed their session.
func (r Requester) Identity() string {
	if r.Console {
		return ConsoleName
	}
	return r.Session.Caller.Name
}

// A capacity is how much of a reply a client keeps. It cuts the rest itself, and our mark of a cut is lost with it.
type capacity struct {
	// tokens is zero if the client does not count them, and bytes if the client is not known to cut.
	bytes, tokens int
}

// capacities are by clientInfo.name. Each is a little under the client's own limit.
var capacities = map[string]capacity{
	"claude-code":           {bytes: 48_000, tokens: 24_000},
	"gemini-cli-mcp-client": {bytes: 38_000},
	// It counts a token for four bytes of the reply as quoted once more, which may make it a third longer.
	"codex-mcp-client": {bytes: 28_000, tokens: 9_500},
}

// HasCapacity reports whether replies are fitted to the client of that name.
func HasCapacity(client string) bool { return capacities[client].bytes > 0 }

// capacityFor returns the room that a tool has in the client.
func capacityFor(t *tool, client string) capacity {
	room := capacities[client]
	if t.effect == changesData && room.tokens > 0 {
		// A write shares its room out before it has anything to weigh, and no token is shorter than a byte.
		return capacity{bytes: room.tokens}
	}
	return room
}

// fitsClient reports whether the client's capacity bounds the reply, as it does unless the operator has set a limit.
func (s *selection) fitsClient() bool {
	if s.capacity.bytes == 0 {
		return false
	}
	if s.db != nil {
		return !s.db.ReplyLimitSet
	}
	return !s.session.ReplyLimitSet()
}

func (s *selection) scale() encode.Scale {
	if s.capacity.tokens == 0 || !s.fitsClient() {
		return 0
	}
	return encode.Scale(s.capacity.bytes) / encode.Scale(s.capacity.tokens)
}
