package httpserve

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/server/internal/dispatch"
)

// streamKey finds, in the context of a call, the response on which the server's messages about it belong.
type streamKey struct{}

// A loneConn is the transport and the connection of a call without a session. Nothing arrives on it.
type loneConn struct {
	once   sync.Once
	closed chan struct{}
}

func (c *loneConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *loneConn) SessionID() string { return "" }

func (c *loneConn) Close() error {
	c.once.Do(func() { close(c.closed) })
	return nil
}

func (c *loneConn) Read(context.Context) (jsonrpc.Message, error) {
	<-c.closed
	return nil, io.EOF
}

// Write passes on the notifications about the call, and drops those that are for every session.
func (c *loneConn) Write(ctx context.Context, msg jsonrpc.Message) error {
	if request, ok := msg.(*jsonrpc.Request); ok && request.IsCall() {
		return errors.New("stateless servers cannot make requests")
	}
	if response, ok := ctx.Value(streamKey{}).(*stream); ok {
		return response.sendMessage(msg)
	}
	return nil
}

// A relay puts what a session's server says during a call on the response to that call, and brings back the answers.
type relay struct {
	// waiting holds a channel for the id of each open question.
	waiting sync.Map
}

// middleware is for what the server sends.
func (r *relay) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		response, ok := ctx.Value(streamKey{}).(*stream)
		if !ok {
			return next(ctx, method, request)
		}
		switch params := request.GetParams().(type) {
		case *mcp.ProgressNotificationParams:
			return nil, response.sendRequest(jsonrpc.ID{}, method, params)
		case *mcp.ElicitParams:
			return r.ask(ctx, response, method, params)
		default:
			return next(ctx, method, request)
		}
	}
}

func (r *relay) ask(ctx context.Context, response *stream, method string, params mcp.Params) (mcp.Result, error) {
	id, _ := jsonrpc.MakeID(rand.Text()) // any string is an id, and the SDK's own are numbers
	answered := make(chan *jsonrpc.Response, 1)
	r.waiting.Store(id, answered)
	defer r.waiting.Delete(id)
	if err := response.sendRequest(id, method, params); err != nil {
		return nil, err
	}
	select {
	case answer := <-answered:
		if answer.Error != nil {
			return nil, fmt.Errorf("calling %q: %w", method, answer.Error)
		}
		result := &mcp.ElicitResult{}
		return result, json.Unmarshal(answer.Result, result)
	case <-ctx.Done():
		withdrawal := &mcp.CancelledParams{RequestID: id.Raw(), Reason: ctx.Err().Error()}
		return nil, errors.Join(ctx.Err(), response.sendRequest(jsonrpc.ID{}, dispatch.MethodCancelled, withdrawal))
	}
}

// hear takes msg if it answers an open question.
func (r *relay) hear(msg jsonrpc.Message) {
	answer, ok := msg.(*jsonrpc.Response)
	if !ok {
		return
	}
	if answered, ok := r.waiting.LoadAndDelete(answer.ID); ok {
		answered.(chan *jsonrpc.Response) <- answer
	}
}

// sendRequest sends a request of the server's own, or with the zero id a notification.
func (s *stream) sendRequest(id jsonrpc.ID, method string, params mcp.Params) error {
	encoded, err := json.Marshal(params)
	if err != nil {
		return fmt.Errorf("encoding %s: %w", method, err)
	}
	return s.sendMessage(&jsonrpc.Request{ID: id, Method: method, Params: encoded})
}
