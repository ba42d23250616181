package mssql

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"reflect"
	"slices"

	"github.com/golang-sql/sqlexp"
	mssqldb "github.com/microsoft/go-mssqldb"
)

const (
	// maxKeptMessages bounds the errors, and the notices, that are kept of one reply.
	maxKeptMessages = 100
	// statementTerminated is the notice that follows most errors, and adds nothing to them.
	statementTerminated = 3621
)

// driverConn reads replies in the driver's message mode. In its plain mode the driver drops notices,
// and it leaves a reply half read after an error, which makes the next request wait for ever.
type driverConn struct{ *mssqldb.Conn }

type notifyKey struct{}

// withNotify returns a context under which a reply's notices go to notify, which may be nil.
func withNotify(ctx context.Context, notify func(string)) context.Context {
	return context.WithValue(ctx, notifyKey{}, notify)
}

func (c driverConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	prepared, err := c.PrepareContext(ctx, query)
	if err != nil {
		return nil, err
	}
	r := &reply{collected: make(chan struct{})}
	r.notify, _ = ctx.Value(notifyKey{}).(func(string))
	// Offering the queue as an argument is what selects the mode.
	if err := c.CheckNamedValue(&driver.NamedValue{Value: &r.queue}); !errors.Is(err, driver.ErrRemoveArgument) {
		return nil, errors.New("this version of go-mssqldb has no message mode")
	}
	rows, err := prepared.(driver.StmtQueryContext).QueryContext(ctx, args)
	if err != nil {
		return nil, err
	}
	r.Rowsq = rows.(*mssqldb.Rowsq)
	go r.collect()
	if err := r.NextResultSet(); err != nil && !isEnd(err) {
		_ = r.Close() // The first failure is the one to report.
		return nil, err
	}
	return r, nil
}

// A reply is the results of one request. The server's errors come out at its end, once all of it has been read.
type reply struct {
	*mssqldb.Rowsq
	notify func(string)
	// ended is set when the whole reply has been read.
	ended bool

	queue     sqlexp.ReturnMessage
	collected chan struct{}
	// These belong to collect until collected is closed.
	errors   []mssqldb.Error
	notices  []string
	overflow int
}

// endOfMessages is the last thing in a reply's queue.
type endOfMessages struct{}

// collect keeps the queue from filling, which would stop the driver in the middle of a result.
func (r *reply) collect() {
	defer close(r.collected)
	for {
		switch message := r.queue.Message(context.Background()).(type) {
		case endOfMessages:
			return
		case sqlexp.MsgError:
			failure, ok := errors.AsType[mssqldb.Error](message.Error)
			if ok && (len(r.errors) < maxKeptMessages || failure.Class >= fatalSeverity) {
				r.errors = append(r.errors, failure)
			}
		case sqlexp.MsgNotice:
			if info, ok := message.Message.(mssqldb.Error); ok {
				r.keepNotice(info)
			}
		}
	}
}

func (r *reply) keepNotice(info mssqldb.Error) {
	switch {
	case info.Number == statementTerminated:
	case len(r.notices) < maxKeptMessages:
		r.notices = append(r.notices, info.Message)
	default:
		r.overflow++
	}
}

// finishMessages waits for collect, and hands the notices on. Calling it again does nothing.
func (r *reply) finishMessages() {
	select {
	case <-r.collected:
		return
	default:
	}
	_ = sqlexp.ReturnMessageEnqueue(context.Background(), &r.queue, endOfMessages{}) // Only a context can fail it.
	<-r.collected
	if r.notify == nil {
		return
	}
	for _, text := range r.notices {
		r.notify(text)
	}
	for range r.overflow {
		r.notify("(a further message)")
	}
}

func (r *reply) Columns() []string {
	if r.ended {
		return nil
	}
	return r.Rowsq.Columns()
}

func (r *reply) Next(cells []driver.Value) error {
	err := r.Rowsq.Next(cells)
	if err == nil || isEnd(err) {
		return err
	}
	return r.brokenBy(err)
}

func (r *reply) HasNextResultSet() bool { return !r.ended }

// NextResultSet passes over the statements that have no result.
func (r *reply) NextResultSet() error {
	for {
		err := r.Rowsq.NextResultSet()
		switch {
		case isEnd(err):
			return r.end()
		case err != nil:
			return r.brokenBy(err)
		case r.atResult():
			return nil
		}
	}
}

// atResult looks at the driver's own field, because its Columns would read on and lose any failure on the way.
func (r *reply) atResult() bool { return reflect.ValueOf(r.Rowsq).Elem().FieldByName("cols").Len() > 0 }

// end returns the server's errors, or else io.EOF.
func (r *reply) end() error {
	// This waits for the driver's reader to finish. Closing before that would send a needless cancellation.
	if err := r.Rowsq.Next(nil); !isEnd(err) {
		return r.brokenBy(err)
	}
	r.ended = true
	r.finishMessages()
	if len(r.errors) == 0 {
		return io.EOF
	}
	return r.serverError()
}

// brokenBy prefers the server's own reason for ending the session to the broken stream that follows it.
func (r *reply) brokenBy(err error) error {
	// The driver has stopped reading, or has been told to. Either way no more of the reply is to be had.
	r.ended = true
	r.finishMessages()
	if slices.ContainsFunc(r.errors, func(e mssqldb.Error) bool { return e.Class >= fatalSeverity }) {
		return r.serverError()
	}
	if err == nil {
		return errors.New("the server sent rows after the end of its reply")
	}
	return err
}

func (r *reply) serverError() error {
	last := r.errors[len(r.errors)-1]
	last.All = r.errors
	return last
}

// Close cancels what is left of the reply.
func (r *reply) Close() error {
	defer r.finishMessages()
	if r.ended {
		return nil
	}
	return r.Rowsq.Close()
}

func isEnd(err error) bool {
	return err == io.EOF //nolint:errorlint // A wrapped EOF is a lost connection.
}
