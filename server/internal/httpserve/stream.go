package httpserve

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// A stream is the response to an MCP request. It drops a client that stops reading,
// and sends comments while there is nothing to say, so that proxies keep the connection.
type stream struct {
	timing timing
	// header is apart from that of w, because the MCP handler changes it while a heartbeat may be writing.
	header http.Header
	// onHeader, unless nil, sees the header before the client does.
	onHeader func(http.Header)

	mu        sync.Mutex
	w         http.ResponseWriter
	heartbeat *time.Timer
	started   bool
	// lateError is set when an error that would have been plain JSON finds the event stream already begun.
	lateError bool
	finished  bool
}

// newStream takes over w until finish is called.
func newStream(w http.ResponseWriter, timing timing) *stream {
	s := &stream{w: w, timing: timing, header: http.Header{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setDeadline(time.Time{})
	s.heartbeat = time.AfterFunc(timing.heartbeat, s.beat)
	return s
}

func (s *stream) Header() http.Header { return s.header }

func (s *stream) WriteHeader(status int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lateError = s.started && status != http.StatusOK
	s.start(status, s.header)
}

func (s *stream) Write(data []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(http.StatusOK, s.header)
	if s.lateError {
		return len(data), s.send(event(data))
	}
	return len(data), s.send(data)
}

const eventStream = "text/event-stream"

func headerFor(contentType string) http.Header {
	return http.Header{"Content-Type": {contentType}, "Cache-Control": {"no-cache, no-transform"}}
}

func event(message []byte) []byte {
	return slices.Concat([]byte("event: message\ndata: "), message, []byte("\n\n"))
}

// sendMessage sends a message of the server's own, ahead of the reply.
func (s *stream) sendMessage(msg jsonrpc.Message) error {
	encoded, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return fmt.Errorf("encoding a message: %w", err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(http.StatusOK, headerFor(eventStream))
	return s.send(event(encoded))
}

// sendLast ends the response with a reply. If that is all of it, its length is stated, which saves a second write.
func (s *stream) sendLast(status int, reply []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	contentType := "application/json"
	if s.started || status == http.StatusOK {
		contentType, reply = eventStream, event(reply)
	}
	header := headerFor(contentType)
	header.Set("Content-Length", strconv.Itoa(len(reply)))
	s.start(status, header)
	err := s.send(reply)
	s.finished = true
	return err
}

// Flush has nothing to do, since each Write reaches the client.
func (s *stream) Flush() {}

func (s *stream) start(status int, header http.Header) {
	if s.started || s.finished {
		return
	}
	s.started = true
	if s.onHeader != nil {
		s.onHeader(header)
	}
	header.Del("Connection") // the MCP handler cannot know whether the connection will be kept
	maps.Copy(s.w.Header(), header)
	s.w.Header().Set("X-Accel-Buffering", "no") // or nginx would hold back progress and confirmations
	s.w.WriteHeader(status)
}

func (s *stream) send(data []byte) error {
	if s.finished {
		return io.ErrClosedPipe
	}
	s.setDeadline(time.Now().Add(s.timing.transfer))
	defer s.setDeadline(time.Time{}) // HTTP/2 would reset even a quiet stream at the deadline
	if _, err := s.w.Write(data); err != nil {
		return err
	}
	return http.NewResponseController(s.w).Flush()
}

func (s *stream) beat() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.start(http.StatusOK, headerFor(eventStream))
	if s.send([]byte(": keep-alive\n\n")) == nil {
		s.heartbeat.Reset(s.timing.heartbeat)
	}
}

func (s *stream) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	s.heartbeat.Stop()
	s.setDeadline(time.Now().Add(s.timing.transfer))
}

func (s *stream) setDeadline(t time.Time) {
	// This fails only on a closed connection, which the next write reports.
	_ = http.NewResponseController(s.w).SetWriteDeadline(t)
}
