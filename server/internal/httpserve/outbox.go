package httpserve

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"sync"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
)

// An outbox passes a response on, and settles a receipt when its last reply is written or its client has gone.
type outbox struct {
	http.ResponseWriter
	receipt *delivery.Receipt
	// client ends when the client has gone.
	client    context.Context
	stopWatch func() bool

	// mu is held during a write. A client may hang up as soon as it has its reply, which is not a loss.
	mu  sync.Mutex
	due int
}

// newOutbox expects one reply to each of a number of requests. It must be closed.
func newOutbox(client context.Context, w http.ResponseWriter, requests int) *outbox {
	o := &outbox{ResponseWriter: w, receipt: delivery.NewReceipt(), client: client, due: requests}
	o.stopWatch = context.AfterFunc(client, o.giveUp)
	return o
}

// Write takes one whole message, as the MCP handler writes them.
func (o *outbox) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.client.Err() != nil {
		o.receipt.Settle(false)
	}
	n, err := o.ResponseWriter.Write(data)
	if isReply(data) {
		o.due--
	}
	if err != nil || o.due == 0 {
		o.receipt.Settle(err == nil)
	}
	return n, err
}

// sendLast has send write the last reply.
func (o *outbox) sendLast(send func() error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.client.Err() != nil {
		o.receipt.Settle(false)
	}
	o.receipt.Settle(send() == nil)
}

// Flush has nothing to do, since the stream below sends each write at once.
func (o *outbox) Flush() {}

func (o *outbox) giveUp() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.receipt.Settle(false)
}

func (o *outbox) close() {
	o.stopWatch()
	o.giveUp()
}

// isReply tells a JSON-RPC response from the server's own requests and notifications, by its first members alone.
func isReply(event []byte) bool {
	start := bytes.IndexByte(event, '{')
	if start < 0 {
		return false
	}
	decoder := json.NewDecoder(bytes.NewReader(event[start:]))
	_, err := decoder.Token() // the brace
	for err == nil {
		var member json.Token
		member, _ = decoder.Token()
		if member != "jsonrpc" && member != "id" {
			return member == "result" || member == "error"
		}
		_, err = decoder.Token()
	}
	return false
}
