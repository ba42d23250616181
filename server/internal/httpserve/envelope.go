package httpserve

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/any-db-mcp/any-db-mcp/server/internal/dispatch"
)

const maxBodyBytes = 1 << 20

// An envelope is what admission needs to know about a request's messages.
type envelope struct {
	// calls counts the requests that do work. Pings, notifications and answers to the server's questions
	// are not among them, so a full server still hears a cancellation or a confirmation.
	calls int
	// requests counts all that get a reply.
	requests int
	// initializes and listens tell whether a message opens a session or a stream of notifications.
	initializes, listens bool
	// id is that of the last request.
	id jsonrpc.ID
	// call is set for a single tool call that the SDK would let through.
	call *dispatch.Call
	// others are the notifications and the answers.
	others []jsonrpc.Message
}

// readEnvelope reads a POST's body, and puts it back for the MCP handler.
func readEnvelope(r *http.Request) (envelope, *refusal) {
	body, refused := readBody(r)
	if refused != nil {
		return envelope{}, refused
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	if call := dispatch.Parse(body); call != nil && headersSuit(r.Header, call) {
		return envelope{calls: 1, requests: 1, id: call.ID, call: call}, nil
	}
	messages := []json.RawMessage{body}
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		messages = nil
		if err := json.Unmarshal(body, &messages); err != nil {
			return envelope{}, malformed(err)
		}
	}
	var e envelope
	for _, raw := range messages {
		message, err := jsonrpc.DecodeMessage(raw)
		if err != nil {
			return envelope{}, malformed(err)
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			e.add(request)
		} else {
			e.others = append(e.others, message)
		}
	}
	if len(messages) > 1 && (e.initializes || e.listens) {
		return envelope{}, refuse(http.StatusBadRequest, "malformed",
			"Send initialize and subscriptions/listen alone, not in a batch.")
	}
	return e, nil
}

func (e *envelope) add(request *jsonrpc.Request) {
	e.id = request.ID
	e.requests++
	switch request.Method {
	case "initialize":
		e.initializes = true
	case "subscriptions/listen":
		e.listens = true
	case "ping":
	default:
		e.calls++
	}
}

func readBody(r *http.Request) ([]byte, *refusal) {
	body, err := io.ReadAll(io.LimitReader(r.Body, maxBodyBytes+1))
	switch {
	case len(body) > maxBodyBytes:
		return nil, refuse(http.StatusRequestEntityTooLarge, "too_large",
			"The request is larger than 1 MiB. Split it into smaller calls.")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, refuse(http.StatusRequestTimeout, "too_slow", "The request's body did not arrive in time.")
	case err != nil:
		return nil, malformed(err)
	}
	return body, nil
}

func malformed(err error) *refusal {
	refused := refuse(http.StatusBadRequest, "malformed", "The body is not a JSON-RPC message: %.200s", err.Error())
	refused.code = jsonrpc.CodeParseError
	return refused
}
