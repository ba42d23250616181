package console

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
)

// The bounds of the history. The oldest call gives way.
const (
	maxCalls        = 200
	maxHistoryBytes = 8 << 20
	headlineBytes   = 200
)

// A summary is a call as the console lists it.
type summary struct {
	ID       int       `json:"id"`
	Time     time.Time `json:"time"`
	Caller   string    `json:"caller"`
	Client   string    `json:"client,omitempty"`
	Tool     string    `json:"tool"`
	DB       string    `json:"db,omitempty"`
	Headline string    `json:"headline,omitempty"`
	Subject  string    `json:"subject,omitempty"`
	Running  bool      `json:"running,omitempty"`
	// Asked marks a call that ended in a question for its client to put.
	Asked bool `json:"asked,omitempty"`
	outcome
}

// An outcome holds the fields of a reply that a summary repeats.
type outcome struct {
	Code         engine.Code `json:"code,omitempty"`
	Pending      bool        `json:"pending,omitempty"`
	DryRun       bool        `json:"dryRun,omitempty"`
	RowCount     *int64      `json:"rowCount,omitempty"`
	AffectedRows *int64      `json:"affectedRows,omitempty"`
	UndoID       string      `json:"undoId,omitempty"`
	ElapsedMs    int64       `json:"elapsedMs"`
}

// shown is all that the views draw of a call. Its reply stays text, so that no number is rounded on the way.
type shown struct {
	Exhibit *tools.Exhibit `json:"exhibit"`
	Reply   string         `json:"reply,omitempty"`
}

type entry struct {
	summary
	shown
	// session is the caller's, in which the console can take a write of theirs back.
	session *conns.Session
	bytes   int
}

// A history holds the latest calls of all callers. It is safe for concurrent use.
type history struct {
	mu      sync.Mutex
	entries []*entry
	lastID  int
	// version counts the changes, at each of which changed is closed and replaced.
	version int
	changed chan struct{}
}

func newHistory() *history { return &history{version: 1, changed: make(chan struct{})} }

// watch is a [tools.Watcher].
func (h *history) watch(from tools.Requester, begun tools.Exhibit) func(tools.Response) {
	if from.Console && isBrowsing(begun) {
		return nil
	}
	e := &entry{session: from.Session}
	e.summary = summary{Time: time.Now(), Caller: from.Identity(), Tool: begun.Tool, Running: true}
	e.Client = encode.Clip(from.Client, headlineBytes)
	e.describe(&begun, "")
	h.change(func() {
		h.lastID++
		e.ID = h.lastID
		h.entries = append(h.entries, e)
	})
	return func(response tools.Response) {
		var ended outcome
		_ = json.Unmarshal([]byte(response.Text), &ended) // A field of another type is just left out.
		h.change(func() {
			e.Running, e.Asked, e.outcome = false, response.Question != nil, ended
			e.describe(response.Exhibit, response.Text)
		})
	}
}

// isBrowsing reports whether a call of the console's own only fills one of its pages.
func isBrowsing(call tools.Exhibit) bool {
	return len(call.Statements) == 0 && call.Subject == "" && call.Tool != tools.AnswerTool
}

func (e *entry) describe(exhibit *tools.Exhibit, reply string) {
	statements := strings.Join(exhibit.Statements, "; ")
	e.shown = shown{exhibit, reply}
	e.DB, e.Subject, e.Headline = exhibit.DB, exhibit.Subject, encode.Clip(statements, headlineBytes)
	e.bytes = len(reply) + len(statements) + len(exhibit.Params)
	e.bytes += len(exhibit.Diagram) + len(exhibit.Trial) + len(exhibit.Recorded)
}

func (h *history) change(apply func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	apply()
	total := 0
	for _, e := range h.entries {
		total += e.bytes
	}
	for len(h.entries) > maxCalls || total > maxHistoryBytes && len(h.entries) > 1 {
		total -= h.entries[0].bytes
		h.entries = slices.Delete(h.entries, 0, 1)
	}
	h.version++
	close(h.changed)
	h.changed = make(chan struct{})
}

// list returns the calls, newest first, with their version and a channel that is closed at the next one.
func (h *history) list() (calls []summary, version int, changed <-chan struct{}) {
	h.mu.Lock()
	defer h.mu.Unlock()
	calls = make([]summary, 0, len(h.entries))
	for _, e := range slices.Backward(h.entries) {
		calls = append(calls, e.summary)
	}
	return calls, h.version, h.changed
}

func (h *history) find(id int) (found entry, ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	i := slices.IndexFunc(h.entries, func(e *entry) bool { return e.ID == id })
	if i < 0 {
		return found, false
	}
	return *h.entries[i], true
}
