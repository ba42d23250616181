// Package console serves the page on which an operator watches calls, answers pending writes and runs SQL.
// All that it does to a database is a call of a tool, under the same rules as a client's.
package console

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/service"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/view"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

const (
	maxRequestBytes = 4 << 20
	// longestWait is how long a request for the state waits for a change.
	longestWait = 20 * time.Second
	// listedPending bounds the pending writes in one state. The rest follow as these are answered.
	listedPending = 20
)

// usedTools are those that the page calls. None of them changes what a session is connected to.
var usedTools = []string{"query", "execute", "explain", "schema", "profile", "undo", tools.AnswerTool}

type console struct {
	host    *service.Host
	token   string
	session *conns.Session
	history *history
}

// New starts to record the host's calls, and returns the console's handler.
func New(host *service.Host, token string) http.Handler {
	c := &console{host: host, token: token, history: newHistory()}
	c.session = host.Registry.NewSession(settings.Caller{Name: tools.ConsoleName, Local: true}, true, func() {})
	host.Tools.Watch(c.history.watch)
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", c.servePage)
	mux.HandleFunc("GET /api/state", c.withToken(c.serveState))
	mux.HandleFunc("GET /api/calls/{id}", c.withToken(c.serveCall))
	mux.HandleFunc("POST /api/calls", c.withToken(c.runCall))
	return guard(mux)
}

func (c *console) servePage(w http.ResponseWriter, r *http.Request) {
	page, status := view.Locked, http.StatusUnauthorized
	if c.isToken(r.URL.Query().Get("token")) {
		page, status = view.Console, http.StatusOK
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", page().Policy+"; frame-ancestors 'none'")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, page().HTML) // A browser that has gone needs no more.
}

type state struct {
	Version      int                `json:"version"`
	Mode         string             `json:"mode"`
	Tools        []string           `json:"tools"`
	Connections  []connection       `json:"connections"`
	Calls        []summary          `json:"calls"`
	PendingCount int                `json:"pendingCount"`
	Pending      []tools.Unanswered `json:"pending"`
}

type connection struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Mode    string `json:"mode"`
	Default bool   `json:"default,omitempty"`
}

// serveState waits for a change if the page already has the latest version.
func (c *console) serveState(w http.ResponseWriter, r *http.Request) {
	if _, version, changed := c.history.list(); r.URL.Query().Get("after") == strconv.Itoa(version) {
		select {
		case <-changed:
		case <-time.After(longestWait):
		case <-r.Context().Done():
			return
		}
	}
	now := state{Mode: c.session.Policy.Mode.String(), Tools: []string{}, Connections: []connection{}}
	now.Calls, now.Version, _ = c.history.list()
	pending := c.host.Tools.Unanswered()
	now.PendingCount, now.Pending = len(pending), pending[:min(len(pending), listedPending)]
	for _, tool := range c.host.Tools.List(c.session) {
		now.Tools = append(now.Tools, tool.Name)
	}
	for _, db := range c.session.Configured() {
		listed := connection{db.Name, db.Type, db.Policy.Mode.String(), db == c.session.Current()}
		now.Connections = append(now.Connections, listed)
	}
	writeJSON(w, now)
}

const forgotten = "The console no longer has that call."

func (c *console) serveCall(w http.ResponseWriter, r *http.Request) {
	id, _ := strconv.Atoi(r.PathValue("id")) // No call has the id zero.
	call, ok := c.history.find(id)
	if !ok {
		http.Error(w, forgotten, http.StatusNotFound)
		return
	}
	writeJSON(w, call.shown)
}

type callRequest struct {
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Beside, unless zero, is an earlier call. This one then has that caller's connections, limits and writes.
	Beside int `json:"beside"`
}

func (c *console) runCall(w http.ResponseWriter, r *http.Request) {
	var asked callRequest
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&asked); err != nil {
		http.Error(w, "The request must be JSON of at most 4 MiB.", http.StatusBadRequest)
		return
	}
	from := tools.Requester{Session: c.session, Console: true}
	if asked.Beside != 0 {
		earlier, ok := c.history.find(asked.Beside)
		if !ok {
			http.Error(w, forgotten, http.StatusNotFound)
			return
		}
		from.Session = earlier.session
	}
	if !slices.Contains(usedTools, asked.Tool) {
		http.Error(w, "The console has no such tool.", http.StatusBadRequest)
		return
	}
	ctx, done := c.host.Requests.Begin(r.Context())
	defer done()
	nobodyElse := tools.Person{CanAsk: func() (tools.Ask, bool) { return nil, false }}
	request := tools.Request{Name: asked.Tool, Arguments: asked.Arguments, Requester: from, Person: nobodyElse}
	response, err := c.host.Tools.Call(ctx, request)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	writeJSON(w, shown{response.Exhibit, response.Text})
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode.Marshal(value)) // A browser that has gone needs no more.
}
