package wire

import (
	"net"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

const heartbeatInterval = time.Second

// A heartbeat tells the server that the client of an open transaction is still there, between two pipelines.
// The server's limit on idle transactions can then be short, and strike only a client that has vanished.
type heartbeat struct {
	mu    sync.Mutex
	timer *time.Timer
	// unanswered counts the beats whose answers come ahead of those to the next pipeline.
	unanswered int
}

func (h *heartbeat) start(socket net.Conn) {
	h.mu.Lock()
	defer h.mu.Unlock()
	var timer *time.Timer
	timer = time.AfterFunc(heartbeatInterval, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if h.timer != timer {
			return
		}
		beat, _ := (&pgproto3.Sync{}).Encode(nil)
		if _, err := socket.Write(beat); err == nil { // a failure shows in the next pipeline
			h.unanswered++
			timer.Reset(heartbeatInterval)
		}
	})
	h.timer = timer
}

// stop returns once no beat is being sent.
func (h *heartbeat) stop() {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.timer != nil {
		h.timer.Stop()
		h.timer = nil
	}
}
