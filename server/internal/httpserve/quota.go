package httpserve

import (
	"context"
	"sync"
)

// A quota caps how many of something are in use.
type quota struct {
	limit int

	mu   sync.Mutex
	used int
	idle chan struct{} // closed when used falls to zero
}

// take claims n units, or none if that would pass the limit.
func (q *quota) take(n int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.used+n > q.limit {
		return false
	}
	q.used += n
	return true
}

func (q *quota) release(n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.used -= n
	if q.used == 0 && q.idle != nil {
		close(q.idle)
		q.idle = nil
	}
}

func (q *quota) inUse() int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.used
}

// drained waits until nothing is in use, and reports whether that came before the end of ctx.
func (q *quota) drained(ctx context.Context) bool {
	q.mu.Lock()
	if q.used == 0 {
		q.mu.Unlock()
		return true
	}
	if q.idle == nil {
		q.idle = make(chan struct{})
	}
	idle := q.idle
	q.mu.Unlock()
	select {
	case <-idle:
		return true
	case <-ctx.Done():
		return false
	}
}
