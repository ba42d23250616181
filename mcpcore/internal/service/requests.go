package service

import (
	"context"
	"sync"
)

// Requests keeps track of the requests in progress, so that a server can end them. The zero value is ready.
type Requests struct {
	mu      sync.Mutex
	cancels map[context.Context]context.CancelFunc
	stopped bool
	running sync.WaitGroup
}

// Begin notes a request until done is first called.
func (r *Requests) Begin(ctx context.Context) (_ context.Context, done func()) {
	ctx, cancel := context.WithCancel(ctx)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped {
		cancel()
		return ctx, cancel
	}
	if r.cancels == nil {
		r.cancels = map[context.Context]context.CancelFunc{}
	}
	r.cancels[ctx] = cancel
	r.running.Add(1)
	return ctx, func() {
		cancel()
		r.mu.Lock()
		defer r.mu.Unlock()
		if r.cancels[ctx] != nil {
			delete(r.cancels, ctx)
			r.running.Done()
		}
	}
}

// Stop cancels every request, present and future, and waits for those in progress to return.
func (r *Requests) Stop() {
	r.mu.Lock()
	r.stopped = true
	for _, cancel := range r.cancels {
		cancel()
	}
	r.mu.Unlock()
	r.running.Wait()
}
