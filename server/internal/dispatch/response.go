package dispatch

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// AppendResponse copies the result as it is: it has just been encoded, compactly.
// It leaves room for the line break.
func AppendResponse(line []byte, id json.RawMessage, response *jsonrpc.Response) []byte {
	member, body := `,"result":`, []byte(response.Result)
	if response.Error != nil {
		member, body = `,"error":`, encodeError(response.Error)
	}
	line = slices.Grow(line, len(id)+len(body)+64)
	line = append(line, `{"jsonrpc":"2.0"`...)
	if id != nil { // MCP has no null id
		line = append(line, `,"id":`...)
		line = append(line, id...)
	}
	line = append(line, member...)
	line = append(line, body...)
	return append(line, '}')
}

func encodeError(err error) []byte {
	wire := jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
	if coded, ok := errors.AsType[*jsonrpc.Error](err); ok {
		wire.Code = coded.Code
		if json.Valid(coded.Data) {
			wire.Data = coded.Data
		}
	}
	encoded, _ := json.Marshal(wire) // every field is valid
	return encoded
}
