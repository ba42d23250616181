package mysql

import (
	"context"
	"database/sql/driver"
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

const (
	// stopGrace is how long a server may take to answer once its context has ended.
	stopGrace = 700 * time.Millisecond
	// answerTimeout bounds a statement that should be answered at once, for a context without a deadline.
	answerTimeout = 10 * time.Second
)

// A link is a logged-in driver session and its socket.
//
// The driver never gets a caller's context: it would only close the socket, which leaves the statement
// running and loses the answer that says what became of a write.
type link struct {
	wire *sqldb.Session
	// driverConn is the connection inside wire.
	driverConn driver.Conn
	// lastUsed is when the latest call ended.
	lastUsed time.Time
	socket   net.Conn
	intake   *intake
	once     sync.Once
	severed  chan struct{}
}

// sever closes the socket, which ends any wait on it. Any goroutine may call it.
// Deadlines would not do, since a tunnel's connections have none.
func (l *link) sever() {
	l.once.Do(func() {
		close(l.severed)
		l.socket.Close()
	})
}

// checkAlive finds a link that died while it was idle, before a statement is sent: once one has been,
// a lost link looks the same as a statement that was killed.
func (l *link) checkAlive(ctx context.Context) error {
	// A firewall forgets an idle connection without a word, and on Windows the driver cannot look at a socket.
	trusted := time.Minute
	if runtime.GOOS == "windows" {
		trusted = time.Second
	}
	if time.Since(l.lastUsed) > trusted {
		return l.bounded(ctx, func() error { return l.wire.Ping(context.Background()) })
	}
	if resetter, ok := l.driverConn.(driver.SessionResetter); ok {
		return resetter.ResetSession(ctx) // It only looks whether the socket has been closed.
	}
	return nil
}

// A keeper is a connector that keeps the connection that it makes.
type keeper struct {
	driver.Connector
	kept *driver.Conn
}

func (k keeper) Connect(ctx context.Context) (conn driver.Conn, err error) {
	*k.kept, err = k.Connector.Connect(ctx)
	return *k.kept, err
}

func (l *link) isSevered() bool { return isClosed(l.severed) }

func isClosed(signal <-chan struct{}) bool {
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// bounded runs quick work, even if ctx has ended, and severs the link if the server stays silent.
func (l *link) bounded(ctx context.Context, work func() error) error {
	if _, ok := ctx.Deadline(); !ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, answerTimeout)
		defer cancel()
	}
	done := make(chan struct{})
	defer close(done)
	stop := context.AfterFunc(ctx, func() {
		select {
		case <-done:
		case <-time.After(stopGrace):
			l.sever()
		}
	})
	defer stop()
	err := work()
	l.lastUsed = time.Now()
	if err != nil && l.isSevered() && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}

func (l *link) exec(sql string) error {
	_, err := l.wire.Exec(context.Background(), sql)
	return err
}

func (l *link) each(sql string, visit func(sqldb.Record)) error {
	return l.wire.Each(context.Background(), sql, nil, visit)
}

// everyRow ends the engine's own queries, since a LIMIT overrides the session's cap on rows.
const everyRow = " LIMIT 9223372036854775807"

// value returns the value of an SQL expression as text.
func (l *link) value(expression string) (text string, err error) {
	err = l.each("SELECT "+expression, func(row sqldb.Record) { text = row.Text(0) })
	return text, err
}

func (l *link) Usable() bool { return !l.isSevered() && l.wire.Usable() }

func (l *link) Close() error {
	defer time.AfterFunc(stopGrace, l.sever).Stop()
	// The farewell fails on a lost connection, which is closed all the same.
	_ = l.wire.Close()
	return nil
}
