package bench

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// patience is how long a server may take over one reply.
const patience = 5 * time.Minute

const (
	sessionRevision, newestRevision = "2025-06-18", "2026-07-28"

	initializeParams = `{"protocolVersion":"` + sessionRevision +
		`","capabilities":{},"clientInfo":{"name":"bench","version":"0"}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}` + "\n"
)

func requestLine(id int, method string, params []byte) []byte {
	return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", id, method, params)
}

// A process is a running server. No client library is in between, whose own time would hide the server's.
type process struct {
	server
	t       testing.TB
	cmd     *exec.Cmd
	stdin   io.Writer
	stdout  *bufio.Reader
	started time.Time
	lastID  int
}

// start runs the server and opens a session.
func (s server) start(t testing.TB, db engine.Config) *process {
	p := &process{server: s, t: t, cmd: s.command(t, db)}
	log, logErr := os.Create(filepath.Join(p.cmd.Dir, "stderr"))
	stdin, inErr := p.cmd.StdinPipe()
	stdout, outErr := p.cmd.StdoutPipe()
	if err := errors.Join(logErr, inErr, outErr); err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	p.cmd.Stderr, p.stdin, p.stdout = log, stdin, bufio.NewReaderSize(stdout, 1<<20)
	p.started = time.Now()
	if err := p.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.stop)
	p.request("initialize", []byte(initializeParams))
	p.send([]byte(initialized))
	return p
}

// stop may be called again.
func (p *process) stop() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *process) fail(err error) {
	log, _ := os.ReadFile(filepath.Join(p.cmd.Dir, "stderr"))
	p.t.Fatalf("%s: %v\nits log: %.2000s", p.Name, err, log)
}

func (p *process) send(line []byte) {
	if _, err := p.stdin.Write(line); err != nil {
		p.fail(err)
	}
}

// request returns the response, and the time from the request's first byte to the response's last.
func (p *process) request(method string, params []byte) ([]byte, time.Duration) {
	p.lastID++
	request := requestLine(p.lastID, method, params)
	defer time.AfterFunc(patience, func() { _ = p.cmd.Process.Kill() }).Stop()
	sent := time.Now()
	p.send(request)
	for {
		line, err := p.stdout.ReadBytes('\n')
		elapsed := time.Since(sent)
		if err != nil {
			p.fail(fmt.Errorf("waiting for the response to %.200s: %w", request, err))
		}
		answered, err := answers(line, p.lastID)
		if err != nil {
			p.fail(fmt.Errorf("%.200s: %w", request, err))
		}
		if answered {
			return line, elapsed
		}
	}
}

// answers reports whether a message is the response to a request, and fails unless that is a success.
func answers(line []byte, id int) (bool, error) {
	var message struct {
		ID     json.RawMessage
		Method string
		Result *struct{ IsError bool }
	}
	if err := json.Unmarshal(line, &message); err != nil {
		return false, fmt.Errorf("%w in %.500s", err, line)
	}
	if message.Method != "" {
		return false, nil
	}
	if string(message.ID) != strconv.Itoa(id) || message.Result == nil || message.Result.IsError {
		return false, fmt.Errorf("got %.500s", line)
	}
	return true, nil
}

// ask calls a tool and checks its reply.
func (p *process) ask(tool json.RawMessage, q question) time.Duration {
	reply, elapsed := p.request("tools/call", toolCall(tool, q.input))
	if err := q.check(reply); err != nil {
		p.fail(fmt.Errorf("%.200s: %w, in %.500s", q.input, err, reply))
	}
	return elapsed
}

func (p *process) megabytes(field string) float64 {
	return harness.Megabytes(p.t, p.cmd.Process.Pid, field)
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
