package conns

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const (
	connectTimeout = 10 * time.Second
	idleTimeout    = 5 * time.Minute
	// closeWait bounds the wait for a driver to close something. The closing goes on after it.
	closeWait = time.Second
)

// ErrBusy is wrapped by the error of a call that never got a session.
var ErrBusy = errors.New("the pool is exhausted")

// A pool lends a bounded number of sessions, and opens them only when they are needed.
type pool struct {
	connector engine.Connector
	// slots holds one token for each session on loan.
	slots chan struct{}
	// reserve is one slot more, for a call that must not wait behind the others.
	reserve chan struct{}
	// maxWait bounds the wait for a slot.
	maxWait time.Duration
	// strangers explains a failure to connect to the wrong kind of server.
	strangers strangerCheck

	mu   sync.Mutex
	idle []idleConn // oldest first
	lent int
	// writtenOff counts the abandoned sessions whose slots have been freed.
	writtenOff int
	reaper     *time.Timer
	closed     bool
}

type idleConn struct {
	conn  engine.Conn
	since time.Time
}

func newPool(connector engine.Connector, size int, maxWait time.Duration) *pool {
	return &pool{
		connector: connector, slots: make(chan struct{}, size), reserve: make(chan struct{}, 1), maxWait: maxWait,
	}
}

// acquire lends a session to the holder of a slot, and reports whether it has been used before and so may be stale.
func (p *pool) acquire(ctx context.Context) (conn engine.Conn, reused bool, err error) {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return nil, false, engine.Errorf(engine.CodeNotConnected, "The connection has been closed.").
			WithHint("Call connect.")
	}
	p.lent++
	if last := len(p.idle) - 1; last >= 0 {
		conn = p.idle[last].conn
		p.idle = slices.Delete(p.idle, last, last+1)
	}
	p.mu.Unlock()
	if conn != nil {
		return conn, true, nil
	}
	defer func() {
		if conn == nil {
			p.endLoan()
		}
	}()
	conn, err = p.connect(ctx)
	return conn, false, err
}

// takeSlot returns the channel that has got its token.
func (p *pool) takeSlot(ctx context.Context, urgent bool) (chan struct{}, error) {
	select {
	case p.slots <- struct{}{}:
		return p.slots, nil
	default:
	}
	var reserve chan struct{}
	if urgent {
		reserve = p.reserve
	}
	ctx, cancel := context.WithTimeout(ctx, p.maxWait)
	defer cancel()
	select {
	case p.slots <- struct{}{}:
		return p.slots, nil
	case reserve <- struct{}{}:
		return reserve, nil
	case <-ctx.Done():
		if errors.Is(ctx.Err(), context.Canceled) {
			return nil, ctx.Err()
		}
		busy := engine.Errorf(engine.CodeTimeout,
			"All %d sessions of the connection pool stayed busy; nothing was sent.", cap(p.slots))
		busy.Err = ErrBusy
		return nil, busy.WithHint("Try again when other calls have finished, or raise MAX_POOL_SIZE.")
	}
}

// writeOff frees the slot of an abandoned session, and reports whether it did.
// It does so for as many as the pool holds, so that a stuck driver cannot gather sessions without end.
func (p *pool) writeOff(slot chan struct{}) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.writtenOff == cap(p.slots) {
		return false
	}
	p.writtenOff++
	<-slot
	return true
}

func (p *pool) returnSlot(slot chan struct{}, writtenOff bool) {
	if !writtenOff {
		<-slot
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.writtenOff--
}

func (p *pool) connect(ctx context.Context) (engine.Conn, error) {
	limited, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	conn, err := p.connector.Connect(limited)
	if err == nil {
		return conn, nil
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	failure, ok := errors.AsType[*engine.Error](err)
	if !ok || failure.Code == engine.CodeTimeout {
		failure = engine.ConnectionError(err)
	}
	failure = p.strangers.explain(limited, failure)
	named := *failure
	named.Message = "Cannot connect to " + p.connector.Target() + ": " + failure.Message
	return nil, &named
}

// release takes back conn, and closes it unless keep is set.
func (p *pool) release(conn engine.Conn, keep bool) {
	if keep && p.putIdle(conn) {
		p.endLoan()
		return
	}
	closeAll([]io.Closer{conn}, p.endLoan)
}

// putIdle keeps a session for later, unless the pool is closed.
func (p *pool) putIdle(conn engine.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return false
	}
	p.idle = append(p.idle, idleConn{conn, time.Now()})
	if p.reaper == nil {
		p.reaper = time.AfterFunc(idleTimeout, p.reap)
	}
	return true
}

func (p *pool) endLoan() {
	p.mu.Lock()
	p.lent--
	last := p.closed && p.lent == 0
	p.mu.Unlock()
	if last {
		closeAll([]io.Closer{p.connector}, func() {})
	}
}

// closeAll closes things side by side, so that a silent network costs one wait, and then calls after.
// It returns within closeWait, and outlives a driver that panics.
func closeAll(things []io.Closer, after func()) {
	var closing sync.WaitGroup
	for _, thing := range things {
		closing.Go(func() {
			defer func() { _ = recover() }()
			_ = thing.Close() // it is given up either way
		})
	}
	closed := make(chan struct{})
	go func() {
		closing.Wait()
		after()
		close(closed)
	}()
	select {
	case <-closed:
	case <-time.After(closeWait):
	}
}

func (p *pool) reap() {
	p.dropIdle(time.Now().Add(-idleTimeout))
	p.mu.Lock()
	defer p.mu.Unlock()
	p.reaper = nil
	if len(p.idle) > 0 {
		p.reaper = time.AfterFunc(idleTimeout-time.Since(p.idle[0].since), p.reap)
	}
}

// dropIdle closes the sessions that were last used no later than cutoff.
func (p *pool) dropIdle(cutoff time.Time) {
	p.mu.Lock()
	var dropped []io.Closer
	for _, idle := range p.idle {
		if idle.since.After(cutoff) {
			break
		}
		dropped = append(dropped, idle.conn)
	}
	if len(dropped) == 0 {
		p.mu.Unlock()
		return
	}
	p.idle = slices.Delete(p.idle, 0, len(dropped))
	p.lent++ // keeps the connector open until these are closed
	p.mu.Unlock()
	closeAll(dropped, p.endLoan)
}

// close closes the idle sessions now, and each lent one when it comes back.
func (p *pool) close() {
	p.mu.Lock()
	if p.closed {
		p.mu.Unlock()
		return
	}
	p.closed = true
	p.lent++ // keeps the connector open until the idle sessions are gone
	if p.reaper != nil {
		p.reaper.Stop()
	}
	p.mu.Unlock()
	p.dropIdle(time.Now())
	p.endLoan()
}
