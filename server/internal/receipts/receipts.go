// Package receipts carries the receipt of a request through the SDK, which hands a session's
// handlers nothing of the transport's request but its header.
package receipts

import (
	"context"
	"net/http"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
)

const numberHeader = "Any-Db-Mcp-Receipt"

// A Table holds the receipts of one session's open requests. The zero value is ready.
type Table struct {
	last     atomic.Uint64
	byNumber sync.Map
}

// Attach puts a number for the receipt in header, in place of any that the client sent.
// It holds until detach is called.
func (t *Table) Attach(header http.Header, receipt *delivery.Receipt) (detach func()) {
	number := strconv.FormatUint(t.last.Add(1), 10)
	t.byNumber.Store(number, receipt)
	header.Set(numberHeader, number)
	return func() { t.byNumber.Delete(number) }
}

// Middleware puts the receipt of each request in its context.
func (t *Table) Middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		extra := request.GetExtra()
		if extra == nil {
			return next(ctx, method, request)
		}
		if receipt, ok := t.byNumber.Load(extra.Header.Get(numberHeader)); ok {
			ctx = delivery.NewContext(ctx, receipt.(*delivery.Receipt))
		}
		return next(ctx, method, request)
	}
}
