package stdio

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	sdkjson "github.com/segmentio/encoding/json"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
)

const (
	methodCallTool  = "tools/call"
	methodCancelled = "notifications/cancelled"
	// maxDirectParams is too short to pass the SDK's limit on nesting, which therefore needs no check here.
	maxDirectParams = 2000
)

// A directPath takes ordinary tool calls straight to the server's handler. The SDK's dispatch decodes each one
// twice, through fresh 32 kB buffers, and passes it along three goroutines: a third of a short call's work.
type directPath struct {
	// base is the session's context, which carries values and never ends.
	base    context.Context
	session *mcp.ServerSession
	handler mcp.MethodHandler
	answer  func(*jsonrpc.Response)
	// spare hands a call to a goroutine whose stack has already grown.
	spare chan func()

	mu      sync.Mutex
	cancels map[jsonrpc.ID]context.CancelFunc
}

// connect starts the server's session on c.
func connect(ctx context.Context, server *mcp.Server, c *conn) (_ *directPath, err error) {
	d := &directPath{base: ctx, answer: c.answer, spare: make(chan func()), cancels: map[jsonrpc.ID]context.CancelFunc{}}
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		d.handler = next
		return next
	})
	server.AddReceivingMiddleware(c.receipts.Middleware)
	if d.session, err = server.Connect(ctx, c, nil); err != nil {
		return nil, fmt.Errorf("starting the session: %w", err)
	}
	go func() {
		for {
			select {
			case work := <-d.spare:
				work()
			case <-c.closed:
				return
			}
		}
	}()
	return d, nil
}

// take reports whether it has dealt with a message, which otherwise goes to the SDK.
func (d *directPath) take(msg jsonrpc.Message, receipt *delivery.Receipt) bool {
	if id, ok := cancelledID(msg); ok {
		return d.end(id)
	}
	request, ok := msg.(*jsonrpc.Request)
	return ok && request.IsCall() && request.Method == methodCallTool && d.start(request, receipt)
}

// start leaves to the SDK what it must check: a call before the handshake, one that names its own revision,
// and parameters that are long or faulty.
func (d *directPath) start(request *jsonrpc.Request, receipt *delivery.Receipt) bool {
	if len(request.Params) > maxDirectParams || d.session.InitializeParams() == nil {
		return false
	}
	var params mcp.CallToolParamsRaw
	if decodeParams(request, &params) != nil || params.Name == "" || params.Meta[mcp.MetaKeyProtocolVersion] != nil {
		return false
	}
	ctx, cancel := context.WithCancel(delivery.NewContext(d.base, receipt))
	d.mu.Lock()
	d.cancels[request.ID] = cancel
	d.mu.Unlock()
	respond := func(result any, err error) {
		d.end(request.ID) // first, as the client may use the id again at once
		response := &jsonrpc.Response{ID: request.ID, Error: err}
		if err == nil {
			response.Result, response.Error = encodeResult(result)
		}
		d.answer(response)
	}
	receipt.SendAside = func(result any) { respond(result, nil) }
	work := func() {
		respond(d.handler(ctx, methodCallTool, &mcp.CallToolRequest{Session: d.session, Params: &params}))
	}
	select {
	case d.spare <- work:
	default:
		go work()
	}
	return true
}

func encodeResult(result any) (json.RawMessage, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		return nil, fmt.Errorf("encoding the result: %w", err)
	}
	return bytes.TrimSpace(body.Bytes()), nil
}

// cancelledID returns the id of the request that msg cancels, if it is a cancellation.
func cancelledID(msg jsonrpc.Message) (jsonrpc.ID, bool) {
	notice, ok := msg.(*jsonrpc.Request)
	if !ok || notice.IsCall() || notice.Method != methodCancelled {
		return jsonrpc.ID{}, false
	}
	var params mcp.CancelledParams
	if decodeParams(notice, &params) != nil {
		return jsonrpc.ID{}, false
	}
	id, err := jsonrpc.MakeID(params.RequestID)
	return id, err == nil
}

// end cancels a call's context, and reports whether there was such a call.
func (d *directPath) end(id jsonrpc.ID) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	cancel, running := d.cancels[id]
	if running {
		cancel()
		delete(d.cancels, id)
	}
	return running
}

// decodeParams uses the SDK's decoder and its setting, so that a message means the same on either way.
func decodeParams(request *jsonrpc.Request, params any) error {
	_, err := sdkjson.Parse(request.Params, params, sdkjson.DontMatchCaseInsensitiveStructFields)
	return err
}
