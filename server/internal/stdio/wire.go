package stdio

import (
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/any-db-mcp/any-db-mcp/server/internal/dispatch"
)

type wireMessage struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Method  *string         `json:"method"`
	Params  json.RawMessage `json:"params"`
	Result  json.RawMessage `json:"result"`
	Error   *jsonrpc.Error  `json:"error"`
}

// decode reads one message. It returns the id as written, on failure too if it is a usable one.
func decode(data []byte) (jsonrpc.Message, json.RawMessage, *jsonrpc.Error) {
	var wire wireMessage
	err := json.Unmarshal(data, &wire)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		// The decoder's own message quotes the input, which may be a password.
		return nil, nil, parseError(syntax.Offset)
	}
	id, ok := dispatch.ParseID(wire.ID)
	if !ok {
		wire.ID = nil
	}
	switch {
	case !utf8.Valid(data):
		// Decoding would put U+FFFD into the statement, and so into the database.
		return nil, wire.ID, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the message is not UTF-8"}
	case wire.Method == nil && (wire.Result != nil || wire.Error != nil):
		// A response is never answered, even a faulty one, or two peers could trade errors for ever.
		response := &jsonrpc.Response{ID: id, Result: wire.Result}
		if wire.Error != nil {
			response.Error = wire.Error
		}
		return response, wire.ID, nil
	case err != nil, !ok, wire.Version != "2.0", wire.Method == nil:
		return nil, wire.ID, &jsonrpc.Error{
			Code:    jsonrpc.CodeInvalidRequest,
			Message: `a request is an object with "jsonrpc":"2.0", a "method" and an "id" that is a string or a number`,
		}
	}
	return &jsonrpc.Request{ID: id, Method: *wire.Method, Params: wire.Params}, wire.ID, nil
}

func parseError(offset int64) *jsonrpc.Error {
	return &jsonrpc.Error{
		Code:    jsonrpc.CodeParseError,
		Message: fmt.Sprintf("the line is not JSON at byte %d; send one whole message a line", offset),
	}
}
