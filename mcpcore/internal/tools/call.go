package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
)

// A Request is one call of a tool.
type Request struct {
	Name      string
	Arguments json.RawMessage
	Session   *conns.Session
	// Progress, unless nil, tells the client how far the call has come.
	Progress func(done int64, message string)
	Person   Person
}

// A Response is the text of a reply.
type Response struct {
	Text    string
	IsError bool
	// Question, unless nil, is to be sent in place of the text.
	Question *Question
}

// ErrUnknownTool is for a name that is no tool at all, which is a fault of protocol and not of a call.
var ErrUnknownTool = errors.New("unknown tool")

// A call is a request on its way. Each of its jobs has a part of its own: the arguments say what is asked,
// the selection where it runs, the draft what is answered, and the trail what is remembered.
type call struct {
	Request
	set  *Set
	tool *tool
	args arguments
	draft
	trail trail
	// question is set when the call ends in order to ask for approval.
	question *Question
}

func (s *Set) newCall(t *tool, req Request) *call {
	return &call{
		Request: req,
		set:     s,
		tool:    t,
		draft:   draft{selection: selection{session: req.Session}, started: time.Now()},
	}
}

// Call runs a tool. It fails only with [ErrUnknownTool]; any other failure is a reply.
func (s *Set) Call(ctx context.Context, req Request) (Response, error) {
	t := s.find(req.Name)
	if t == nil {
		return Response{}, fmt.Errorf("%w %q", ErrUnknownTool, req.Name)
	}
	c := s.newCall(t, req)
	reply, err := c.run(ctx)
	c.finish(ctx, err)
	return Response{Text: c.render(reply, err), IsError: err != nil, Question: c.question}, nil
}

func (c *call) run(ctx context.Context) (reply any, err error) {
	defer func() {
		cause := recover()
		if cause != nil {
			reply, err = nil, c.internalFault(ctx, cause)
		}
	}()
	if err := c.accept(); err != nil {
		return nil, err
	}
	return c.tool.run(ctx, c)
}

// internalFault logs a panic, and returns what the caller is told of it.
func (c *call) internalFault(ctx context.Context, cause any) error {
	c.set.settings.Logger.ErrorContext(ctx, "panic", "tool", c.Name, "value", cause, "stack", string(debug.Stack()))
	code := engine.CodeSQL
	if c.tool.effect == changesData {
		code = engine.CodeOutcomeUnknown
	}
	return engine.Errorf(code, "The server met an internal fault, which is in its log.")
}

// accept reads the arguments, and checks that the caller may use the tool with them.
func (c *call) accept() error {
	if !c.set.chosen(c.Name) {
		return engine.Errorf(engine.CodeRefused, "The operator does not offer the tool %s (TOOLS).", c.Name)
	}
	args, unknown, argumentErr := readArguments(c.Arguments, c.tool.params)
	c.args = args
	c.trail.statements = c.givenSQL()
	if err := c.tool.checkMode(c.Session.Policy); err != nil {
		return err
	}
	if len(unknown) > 0 {
		names := describeUnknown(unknown, c.tool.params)
		if c.tool.effect == changesData {
			return invalid("Unknown argument %s. Nothing was run.", names)
		}
		c.warn("Ignored the unknown argument " + names + ".")
	}
	return argumentErr
}
