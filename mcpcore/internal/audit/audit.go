// Package audit writes the audit log: JSON Lines that say who called what, with no parameter values or results.
package audit

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"syscall"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
)

// formatVersion changes only when a field changes its meaning or goes away.
const formatVersion = 1

// Verdict is what the server made of a call.
type Verdict string

// The verdicts.
const (
	Allowed Verdict = "allowed"
	Refused Verdict = "refused"
	// Asked is for a call that ended in a question to the person. Any answer comes in another call.
	Asked Verdict = "asked"
)

// Entry is one line of the log.
type Entry struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	// Call is the same on both lines of a write that failed after it was recorded.
	Call       string `json:"call"`
	Identity   string `json:"identity"`
	Connection string `json:"connection"`
	Tool       string `json:"tool"`
	// Statement holds the steps of a transaction joined by ";\n".
	Statement string  `json:"statement"`
	Verdict   Verdict `json:"verdict"`
	// Code is the error code of a call that failed.
	Code   engine.Code `json:"code,omitempty"`
	DryRun bool        `json:"dryRun,omitempty"`
	// Replayed marks a call that did not run, and got the reply of an earlier one.
	Replayed bool `json:"replayed,omitempty"`
	// Rows is null for a write that had to be recorded before it ran.
	Rows       *int64  `json:"rows"`
	DurationMs float64 `json:"durationMs"`
}

// A Log is safe for concurrent use.
type Log struct {
	mu  sync.Mutex
	out io.Writer
	// torn is set while the log ends in part of a line.
	torn bool
}

// New returns a log that writes to out.
func New(out io.Writer) *Log { return &Log{out: out} }

// Record appends an entry. With durable it also waits for the entry to reach the disk.
func (l *Log) Record(entry Entry, durable bool) error {
	entry.Version = formatVersion
	if err := l.write(append(encode.Marshal(entry), '\n')); err != nil {
		return fmt.Errorf("writing the audit log: %w", err)
	}
	if file, ok := l.out.(interface{ Sync() error }); ok && durable {
		// A pipe or a terminal has no disk to wait for.
		if err := file.Sync(); err != nil && !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("flushing the audit log: %w", err)
		}
	}
	return nil
}

func (l *Log) write(line []byte) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.torn {
		line = append([]byte{'\n'}, line...)
	}
	n, err := l.out.Write(line)
	if n > 0 {
		l.torn = line[n-1] != '\n'
	}
	return err
}
