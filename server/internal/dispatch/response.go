package dispatch

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdkjson "github.com/segmentio/encoding/json"
)

// scratch keeps the buffers that results are encoded in. Growing one anew showed in the time of 1,000 rows.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

func encodeResult(result any) (encoded json.RawMessage, err error) {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer, err = sdkjson.Append((*buffer)[:0], result, sdkjson.SortMapKeys)
	return bytes.Clone(*buffer), err
}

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
