// Package delivery lets a transport tell the server whether a reply reached its client.
//
// A client repeats a request whose reply it never got. If that request was a write that committed, the server answers
// the repeat with the stored reply, and does not write again. It needs a [Receipt] in the request's context to know
// that the reply was lost. With none, it takes a reply for lost only if the context was cancelled.
package delivery

import (
	"context"
	"sync"
)

// A Receipt holds what became of the reply to a request. It is safe for concurrent use.
type Receipt struct {
	// SendAside, if the transport sets it before the request is handled, sends a result while the handler has not
	// returned. The server then runs a tool on the handler's own goroutine, which is quicker. If a driver holds that
	// goroutine past the timeout, the server calls SendAside, and later ends the goroutine with [runtime.Goexit].
	SendAside func(result any)

	once    sync.Once
	settled chan struct{}
	lost    bool
}

// NewReceipt returns a receipt that is not settled. The transport must settle it.
func NewReceipt() *Receipt { return &Receipt{settled: make(chan struct{})} }

// Settle records whether the reply was delivered. It may be called while the request still runs,
// once no reply can reach the client any more. Only the first call counts.
func (r *Receipt) Settle(delivered bool) {
	r.once.Do(func() {
		r.lost = !delivered
		close(r.settled)
	})
}

// Settled returns a channel that [Receipt.Settle] closes.
func (r *Receipt) Settled() <-chan struct{} { return r.settled }

// Lost reports whether the reply is known not to reach the client.
func (r *Receipt) Lost() bool { return r.isSettled() && r.lost }

// Delivered reports whether the reply is known to have been sent to the client.
func (r *Receipt) Delivered() bool { return r.isSettled() && !r.lost }

func (r *Receipt) isSettled() bool {
	select {
	case <-r.settled:
		return true
	default:
		return false
	}
}

type contextKey struct{}

// NewContext returns a context that carries r.
func NewContext(ctx context.Context, r *Receipt) context.Context {
	return context.WithValue(ctx, contextKey{}, r)
}

// FromContext returns the receipt that ctx carries, or nil.
func FromContext(ctx context.Context) *Receipt {
	r, _ := ctx.Value(contextKey{}).(*Receipt)
	return r
}
