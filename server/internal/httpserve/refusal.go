package httpserve

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// codeRefused is outside the range that JSON-RPC and MCP reserve, as an application's own codes must be.
const codeRefused = -31000

// A refusal is the answer to a request of which nothing ran.
type refusal struct {
	status int
	// reason labels the refusal in metrics and logs.
	reason  string
	message string
	code    int64
	// id is that of the refused call, where a client can carry on without it.
	id jsonrpc.ID
	// cause goes to the log alone.
	cause error
}

func refuse(status int, reason, format string, args ...any) *refusal {
	return &refusal{status: status, reason: reason, message: fmt.Sprintf(format, args...), code: codeRefused}
}

func (r *refusal) of(id jsonrpc.ID) *refusal {
	r.id = id
	return r
}

// overloaded reports whether the same request may succeed later.
func (r *refusal) overloaded() bool {
	return r.status == http.StatusTooManyRequests || r.status == http.StatusServiceUnavailable
}

func (r *refusal) write(w http.ResponseWriter) {
	if r.overloaded() {
		w.Header().Set("Retry-After", "1")
	}
	writeJSON(w, r.status, struct {
		Version string        `json:"jsonrpc"`
		ID      any           `json:"id,omitempty"`
		Error   jsonrpc.Error `json:"error"`
	}{"2.0", r.id.Raw(), jsonrpc.Error{Code: r.code, Message: r.message}})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	body, err := json.Marshal(value)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // a client that has gone needs no answer
}
