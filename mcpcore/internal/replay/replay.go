// Package replay keeps the replies of writes that did not reach their client, so that a repeated call writes only once.
package replay

import (
	"context"
	"crypto/sha256"
	"slices"
	"sync"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
)

const (
	// lifetime is how long a lost reply is kept.
	lifetime = 10 * time.Minute
	// maxReplies bounds the lost replies. The oldest gives way.
	maxReplies = 1024
	// maxBytes bounds their texts. Past it, only the brief form of a reply is kept.
	maxBytes = 16 << 20
	// newsDelay is how long a call waits to hear what became of an equal one. A repeat comes on another
	// connection, and so can overtake the news that the first one broke.
	newsDelay = 100 * time.Millisecond
)

// A Key is a digest of all that makes two calls the same: the caller, the database, the tool and its arguments.
type Key [sha256.Size]byte

// A Reply is the answer to a write that changed something, or may have.
type Reply struct {
	// Text is the whole reply, and Brief says only how the write ended.
	Text, Brief string
	IsError     bool
}

// A Store holds the writes that are running or whose replies are not delivered.
// The zero value is ready, and it is safe for concurrent use.
type Store struct {
	mu     sync.Mutex
	writes []*Write // oldest first
}

// A Write is one call, from its arrival until its reply is delivered or forgotten.
type Write struct {
	store *Store
	key   Key
	// receipt is the transport's, or else one that End settles.
	receipt     *delivery.Receipt
	ownsReceipt bool
	// cancelled is the Done channel of the call's context, and nil once the call has ended.
	cancelled <-chan struct{}
	ended     chan struct{}
	// repeated ends when the first repeat of the call arrives.
	repeated     context.Context
	markRepeated context.CancelFunc

	// taken is set while a repeat waits for the reply, and withdrawn if the call was cancelled before it ended.
	taken, withdrawn bool
	reply            *Reply
	expires          time.Time
}

// Begin notes a call, which must be ended with [Write.End].
func (s *Store) Begin(ctx context.Context, key Key) *Write {
	w := &Write{store: s, key: key, receipt: delivery.FromContext(ctx), cancelled: ctx.Done()}
	w.ended = make(chan struct{})
	if w.receipt == nil {
		w.receipt, w.ownsReceipt = delivery.NewReceipt(), true
	}
	w.repeated, w.markRepeated = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.prune()
	s.writes = append(s.writes, w)
	return w
}

// Repeated returns a context that ends once the client has given up on the call and sent it again.
func (w *Write) Repeated() context.Context { return w.repeated }

// Earlier returns the lost reply of an equal call, waiting for that call if it still runs.
// It returns nil if there is none, and the write must run. It fails only when ctx ends.
func (w *Write) Earlier(ctx context.Context) (*Reply, error) {
	news, cancel := context.WithTimeout(ctx, newsDelay)
	defer cancel()
	for {
		lost, unsettled := w.findEarlier()
		switch {
		case lost != nil:
			reply, err := lost.await(ctx)
			if reply != nil || err != nil {
				return reply, err
			}
		case unsettled == nil || news.Err() != nil:
			return nil, ctx.Err()
		default:
			select {
			case <-unsettled.Settled():
			case <-news.Done():
			}
		}
	}
}

// findEarlier takes an equal call whose reply is lost. Failing that, it returns the receipt of one that may yet be.
func (w *Write) findEarlier() (lost *Write, unsettled *delivery.Receipt) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	for _, other := range w.store.writes {
		switch {
		case other == w:
			return nil, unsettled
		case other.key != w.key, other.taken, other.receipt == w.receipt: // calls of one batch repeat nothing
		case other.lost():
			other.taken = true
			other.markRepeated()
			return other, nil
		case !other.receipt.Delivered():
			unsettled = other.receipt
		}
	}
	return nil, unsettled
}

func (w *Write) lost() bool {
	select {
	case <-w.cancelled:
		return true
	default:
		return w.withdrawn || w.receipt.Lost()
	}
}

// await returns the reply of a call that was taken, or nil if it changed nothing. If ctx ends, it puts the call back.
func (w *Write) await(ctx context.Context) (*Reply, error) {
	select {
	case <-w.ended:
	case <-ctx.Done():
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if err := ctx.Err(); err != nil {
		w.taken = false
		return nil, err
	}
	w.store.remove(w)
	return w.reply, nil
}

// End keeps the call's reply until it is delivered. A nil reply says that the call changed nothing.
// Only the first End counts.
func (w *Write) End(reply *Reply) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if !w.expires.IsZero() {
		return
	}
	w.withdrawn, w.cancelled = w.lost(), nil
	w.reply, w.expires = reply, time.Now().Add(lifetime)
	close(w.ended)
	if w.ownsReceipt {
		w.receipt.Settle(!w.withdrawn)
	}
	if reply == nil {
		w.store.remove(w)
	}
	w.store.prune()
}

func (s *Store) remove(w *Write) {
	s.writes = slices.DeleteFunc(s.writes, func(other *Write) bool { return other == w })
}

// prune forgets the replies that were delivered or have expired, and keeps the newest of the rest within the bounds.
func (s *Store) prune() {
	now := time.Now()
	count, size := 0, 0
	for i, w := range slices.Backward(s.writes) {
		if w.reply == nil || w.taken {
			continue
		}
		if count == maxReplies || now.After(w.expires) || !w.withdrawn && w.receipt.Delivered() {
			s.writes[i] = nil
			continue
		}
		if size+len(w.reply.Text) > maxBytes && w.reply.Text != w.reply.Brief {
			w.reply = &Reply{Text: w.reply.Brief, Brief: w.reply.Brief, IsError: w.reply.IsError}
		}
		count++
		size += len(w.reply.Text)
	}
	s.remove(nil)
}
