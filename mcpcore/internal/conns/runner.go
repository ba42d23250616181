package conns

import (
	"sync"
	"sync/atomic"
	"time"
)

// spareTime is how long a goroutine waits for another task.
const spareTime = time.Second

// A runner starts tasks on other goroutines. It keeps one of those for the next task,
// since growing a new one's stack would be a tenth of a short call's time.
type runner struct {
	next chan func()
	// hasSpare is set while a goroutine waits on next.
	hasSpare atomic.Bool
	stopped  chan struct{}
	stop     func()
}

func newRunner() *runner {
	r := &runner{next: make(chan func()), stopped: make(chan struct{})}
	r.stop = sync.OnceFunc(func() { close(r.stopped) })
	return r
}

func (r *runner) start(task func()) {
	select {
	case r.next <- task:
	default:
		go r.serve(task)
	}
}

func (r *runner) serve(task func()) {
	growStack(0)
	idle := time.NewTimer(spareTime)
	defer idle.Stop()
	for task != nil {
		task()
		task = r.awaitTask(idle)
	}
}

// awaitTask returns nil if another goroutine is waiting already, if no task comes, or once the runner stops.
func (r *runner) awaitTask(idle *time.Timer) func() {
	if !r.hasSpare.CompareAndSwap(false, true) {
		return nil
	}
	defer r.hasSpare.Store(false)
	idle.Reset(spareTime)
	select {
	case <-idle.C:
		return nil
	case task := <-r.next:
		return task
	case <-r.stopped:
		return nil
	}
}

// growStack has a new goroutine take its stack in one step, while there is little of it to move.
//
//go:noinline
func growStack(i int) byte {
	var room [12 << 10]byte
	return room[i]
}
