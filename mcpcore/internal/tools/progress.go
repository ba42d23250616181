package tools

import (
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
)

// progress tells the client, now and then, how far a call has come.
type progress struct {
	send func(done int64, message string)
	sent time.Time
	// done counts every piece of work, so that it only grows.
	done int64
}

func (p *progress) tell(message func() string) {
	p.done++
	if p.send != nil && time.Since(p.sent) >= progressInterval {
		p.sent = time.Now()
		p.send(p.done, message())
	}
}

// loadProgress goes on telling of a step while its rows are written to it.
type loadProgress struct {
	call *scriptCall
	step *script.Step
}

func (p loadProgress) Write(rows []byte) (int, error) {
	p.call.tellProgress(p.step)
	return len(rows), nil
}
