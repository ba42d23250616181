package stdio

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
	"github.com/any-db-mcp/any-db-mcp/server/internal/dispatch"
)

const (
	maxLine = 16 << 20
	// edge is how much of each end of an oversized line is kept, to find its id.
	edge = 256
)

// readLines passes messages on until the input ends.
func (c *conn) readLines(in io.Reader) error {
	reader := bufio.NewReaderSize(in, 32<<10)
	for {
		line, oversized, err := readLine(reader)
		if oversized {
			message := fmt.Sprintf("the message is longer than %d bytes", maxLine)
			c.refuse(nil, idAtEdge(line), jsonrpc.CodeInvalidRequest, message)
		} else {
			c.acceptLine(bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))))
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return fmt.Errorf("reading standard input: %w", err)
		}
	}
}

// readLine returns a line that is valid until the next read. Of an oversized one it keeps both ends.
func readLine(reader *bufio.Reader) (line []byte, oversized bool, err error) {
	for {
		part, err := reader.ReadSlice('\n')
		more := errors.Is(err, bufio.ErrBufferFull)
		if line == nil && !more {
			return part, false, err
		}
		line = append(line, part...)
		oversized = oversized || len(line) > maxLine
		if oversized {
			line = append(line[:edge], line[len(line)-edge:]...)
		}
		if !more {
			return line, oversized, err
		}
	}
}

// idAtEdge finds the id where clients put it, before or after the parameters, so that the caller is not left waiting.
func idAtEdge(line []byte) json.RawMessage {
	const id = `"id"\s*:\s*(0|[1-9]\d*|"[\w .:-]*")\s*`
	const members = `(?:\s*"\w+"\s*:\s*"[^"]*"\s*,)*\s*`
	const trailing = `(?:,\s*"\w+"\s*:\s*"[^"]*"\s*)*`
	match := regexp.MustCompile(`^\s*\{` + members + id + `,|,\s*` + id + trailing + `\}\s*$`).FindSubmatch(line)
	if match == nil {
		return nil
	}
	return bytes.Join(match[1:], nil)
}

func (c *conn) acceptLine(line []byte) {
	if len(line) == 0 {
		return
	}
	var members []json.RawMessage
	if line[0] != '[' || json.Unmarshal(line, &members) != nil || len(members) == 0 {
		c.accept(line, nil)
		return
	}
	if len(members) > maxCalls {
		c.refuse(nil, nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a batch holds at most %d messages", maxCalls))
		return
	}
	group := &batch{waiting: len(members)}
	for _, member := range members {
		c.accept(member, group)
	}
}

func (c *conn) accept(data []byte, group *batch) {
	// Until the session knows its client, a call must keep its place behind the handshake, or stand in for it.
	if call := dispatch.Parse(data); call != nil && c.session.InitializeParams() != nil {
		c.start(call, group)
		return
	}
	msg, id, fault := decode(data)
	if fault != nil {
		c.refuse(group, id, fault.Code, fault.Message)
		return
	}
	if cancelled, ok := dispatch.CancelledID(msg); ok {
		c.calls.withdraw(cancelled)
	}
	request, ok := msg.(*jsonrpc.Request)
	if !ok || !request.IsCall() {
		c.reply(group, nil, nil)
		c.deliver(msg, nil)
		return
	}
	receipt := delivery.NewReceipt()
	if c.admit(request.ID, runningCall{id: id, method: request.Method, batch: group, receipt: receipt}) {
		c.deliver(msg, receipt)
	}
}

func (c *conn) start(call *dispatch.Call, group *batch) {
	receipt := delivery.NewReceipt()
	if c.admit(call.ID, runningCall{id: call.RawID, method: dispatch.MethodCallTool, batch: group, receipt: receipt}) {
		c.peer.Start(c.base, call, dispatch.Caller{Session: c.session, Receipt: receipt, Respond: c.answer})
	}
}

// admit notes a call that needs a reply, or else refuses it.
func (c *conn) admit(id jsonrpc.ID, call runningCall) bool {
	err := c.calls.add(id, call)
	if errors.Is(err, errIDInUse) {
		call.id = nil // or the client would take this for the answer to the running call
	}
	if err != nil {
		c.refuse(call.batch, call.id, jsonrpc.CodeInvalidRequest, err.Error())
	}
	return err == nil
}

func (c *conn) refuse(group *batch, id json.RawMessage, code int64, message string) {
	c.reply(group, id, &jsonrpc.Response{Error: &jsonrpc.Error{Code: code, Message: message}})
}
