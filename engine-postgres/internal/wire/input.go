package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/text/transform"
)

// inputChunk is the most rows' bytes in one message.
const inputChunk = 64 << 10

// A feeder sends the [Step.Input] of a pipeline, and then the messages after it. It has a goroutine of its own,
// since the server may have notices to get rid of before it reads on.
type feeder struct {
	conn  *Conn
	input io.Reader
	rest  []byte

	// wanted takes whether the server has asked for the rows, or has failed first. Until then none is read.
	wanted  chan bool
	refused atomic.Bool
	done    chan struct{}
	// failure is the input's own, and is valid once done is closed.
	failure error
}

// startFeeder returns nil, and all of c.out, if no step has an input.
func (c *Conn) startFeeder(steps []Step) (f *feeder, head []byte) {
	for i := range steps {
		input := steps[i].Input
		if input == nil {
			continue
		}
		if c.charset != nil {
			input = transform.NewReader(input, c.charset.NewEncoder())
		}
		f = &feeder{conn: c, input: input, rest: c.out[c.inputAt:], wanted: make(chan bool, 1),
			done: make(chan struct{})}
		go f.run()
		return f, c.out[:c.inputAt]
	}
	return nil, c.out
}

// answer passes on that the server asks for the rows, or that it has failed.
func (f *feeder) answer(wanted bool) {
	if f == nil {
		return
	}
	f.refused.Store(!wanted)
	select {
	case f.wanted <- wanted:
	default:
	}
}

// wait returns the input's failure. Either the pipeline has been answered, or the session is closed.
func (f *feeder) wait() error {
	f.answer(false)
	<-f.done
	return f.failure
}

func (f *feeder) run() {
	defer close(f.done)
	var end pgproto3.FrontendMessage = &pgproto3.CopyFail{Message: "the rows could not be read"}
	if <-f.wanted && f.sendRows() {
		end = &pgproto3.CopyDone{}
	}
	out, _ := end.Encode(nil) // Only a huge message fails.
	if _, err := f.conn.socket.Write(append(out, f.rest...)); err != nil {
		f.conn.hangUp()
	}
}

// sendRows reports whether it sent them all.
func (f *feeder) sendRows() bool {
	const head = 5
	message := make([]byte, head+inputChunk)
	message[0] = 'd'
	for !f.refused.Load() {
		n, err := f.input.Read(message[head:])
		if err != nil && !errors.Is(err, io.EOF) {
			f.failure = err
			return false
		}
		binary.BigEndian.PutUint32(message[1:], uint32(n+head-1))
		if _, err := f.conn.socket.Write(message[:head+n]); err != nil {
			return false
		}
		if err != nil {
			return true
		}
	}
	return false
}

// StopConverting sends text as it is from now on, for a caller that has named the encoding itself.
func (c *Conn) StopConverting() { c.charset = nil }
