package conns

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// stopGrace is how long a session's work may go on after its context has ended.
// An engine needs it to stop the statement on the server, and to roll back.
const stopGrace = 3 * time.Second

// Abandoned is wrapped by the error of a task that was left behind, because a driver did not heed its context.
type Abandoned struct {
	Database *Database
	// Cause is the error of that context.
	Cause error
}

func (a *Abandoned) Error() string { return "the session was abandoned: " + a.Cause.Error() }

func (a *Abandoned) Unwrap() error { return a.Cause }

// Panic is the error of a task that panicked.
type Panic struct {
	Value any
	Stack []byte
}

func (p *Panic) Error() string { return fmt.Sprint("internal fault: ", p.Value) }

// A supervisor watches one task, which may last no longer than the contexts of its sessions allow.
type supervisor struct {
	// giveUp is called at most once, with mu held.
	giveUp func(error)

	mu        sync.Mutex
	abandoned bool
	// writes counts the task's sessions on which something may have persisted.
	writes int
}

type supervisorKey struct{}

// Supervise runs task, and returns soon after the context of any [Database.Use] in it has ended, whatever the driver
// does. After an error that wraps [Abandoned], the task is still inside the driver, and the caller must not touch
// what the task may change. The task then sends no write, and ends when the driver returns.
func Supervise(ctx context.Context, task func(context.Context) error) error {
	outcome := make(chan error, 1)
	go func() {
		outcome <- SuperviseHere(ctx, task, func(err error) { outcome <- err })
	}()
	return <-outcome
}

// SuperviseHere is [Supervise] on the caller's own goroutine, which spares a short call two handovers.
// If the task is abandoned it never returns: giveUp gets the error on another goroutine, and this one exits later.
func SuperviseHere(ctx context.Context, task func(context.Context) error, giveUp func(error)) (err error) {
	s := &supervisor{giveUp: giveUp}
	defer func() {
		cause := recover()
		if cause != nil {
			err = &Panic{Value: cause, Stack: debug.Stack()}
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.abandoned {
			runtime.Goexit()
		}
	}()
	return task(context.WithValue(ctx, supervisorKey{}, s))
}

// A loan is one slot of a pool, in the hands of a task.
type loan struct {
	*supervisor
	db   *Database
	slot chan struct{}
	// stopWatch is nil if the task is not supervised.
	stopWatch func() bool

	// The supervisor's lock guards these.
	returned, writtenOff, wrote bool
}

// newLoan watches over a slot that has been taken.
func newLoan(ctx context.Context, db *Database, slot chan struct{}) *loan {
	s, supervised := ctx.Value(supervisorKey{}).(*supervisor)
	if !supervised {
		return &loan{supervisor: &supervisor{}, db: db, slot: slot}
	}
	l := &loan{supervisor: s, db: db, slot: slot}
	l.stopWatch = context.AfterFunc(ctx, func() {
		time.AfterFunc(stopGrace, func() { l.abandon(ctx.Err()) })
	})
	return l
}

// abandon ends the wait for the task, unless its work on this session has returned.
// The session cannot be closed yet, since the driver is still using it.
func (l *loan) abandon(cause error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.returned {
		return
	}
	l.writtenOff = l.db.pool.writeOff(l.slot)
	if l.abandoned {
		return
	}
	l.abandoned = true
	failure := engine.Errorf(CodeOf(cause), "The database's driver did not stop in time, so the session was given up. "+
		"The statement may still be running, but nothing is committed.")
	if l.writes > 0 {
		failure = engine.Errorf(engine.CodeOutcomeUnknown, "The database's driver did not stop in time, "+
			"so the session was given up, and the write's changes may or may not be kept.").
			WithHint("It was not sent again. Look at the data with query before you repeat it.")
	}
	failure.Err = &Abandoned{Database: l.db, Cause: cause}
	l.giveUp(failure)
}

// proceed records whether anything may persist from now on. It ends the goroutine of an abandoned task,
// whose caller has been told what became of it.
func (l *loan) proceed(mayPersist bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.abandoned {
		runtime.Goexit()
	}
	switch {
	case mayPersist && !l.wrote:
		l.writes++
	case !mayPersist && l.wrote:
		l.writes--
	}
	l.wrote = mayPersist
}

// workReturned ends the watch. Like proceed, it ends the goroutine of an abandoned task.
func (l *loan) workReturned() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.returned = true
	if l.abandoned {
		runtime.Goexit()
	}
}

// end gives the slot back.
func (l *loan) end() {
	if l.stopWatch != nil {
		l.stopWatch()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.returned = true
	l.db.pool.returnSlot(l.slot, l.writtenOff)
}
