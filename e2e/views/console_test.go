package views

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/e2e/internal/harness"
)

type console struct{ origin, token string }

func consoleAt(t *testing.T, address string) console {
	t.Helper()
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Hostname() != "127.0.0.1" || parsed.Query().Get("token") == "" {
		t.Fatalf("the console's address is %q: %v", address, err)
	}
	return console{"http://" + parsed.Host, parsed.Query().Get("token")}
}

func consoleOf(t *testing.T, server *harness.Process) console {
	t.Helper()
	return consoleAt(t, server.AwaitLog(t, `console is at (\S+)\n`)[1])
}

// send makes a request as the page does, but for the headers that are given.
func (c console) send(t *testing.T, path, body string, headers map[string]string) (int, harness.Reply) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, c.origin+path, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host = headers["Host"]
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	policy := response.Header.Get("Content-Security-Policy")
	if err != nil || !strings.Contains(policy, "frame-ancestors") {
		t.Errorf("%s has the policy %q: %v", path, policy, err)
	}
	return response.StatusCode, harness.Reply{Text: string(text)}
}

func (c console) state(t *testing.T) harness.Reply {
	t.Helper()
	_, state := c.send(t, "/api/state", "", nil)
	return state
}

func (c console) call(t *testing.T, tool string, args harness.Args, beside int) harness.Reply {
	t.Helper()
	_, shown := c.send(t, "/api/calls", must(harness.Args{"tool": tool, "arguments": args, "beside": beside}, nil), nil)
	return harness.Reply{Text: shown.String("reply")}
}

func TestConsoleNeedsItsTokenAndItsOwnOrigin(t *testing.T) {
	client := harness.Start(t, demo(harness.Env{"CONSOLE_PORT": "0"}))
	c := consoleOf(t, client.Process)
	const wipe = `{"tool":"execute","arguments":{"sql":"DELETE FROM reviews"}}`
	page := "/?token=" + c.token
	for _, test := range []struct {
		path, body, header, value string
		want                      int
	}{
		{page, "", "Authorization", "", http.StatusOK},
		{page, "", "Host", "localhost:9", http.StatusOK},
		{page, "", "Host", "site.example", http.StatusForbidden},
		{"/", "", "Authorization", "", http.StatusUnauthorized},
		{"/?token=wrong", "", "Authorization", "", http.StatusUnauthorized},
		{"/api/state", "", "Origin", c.origin, http.StatusOK},
		{"/api/state", "", "Authorization", "Bearer ", http.StatusUnauthorized},
		{"/api/calls/1", "", "Authorization", "Bearer wrong", http.StatusUnauthorized},
		{"/api/calls?token=" + c.token, wipe, "Authorization", "", http.StatusUnauthorized},
		{"/api/calls", wipe, "Host", "localhost.site.example", http.StatusForbidden},
		{"/api/calls", wipe, "Origin", "https://site.example", http.StatusForbidden},
		{"/api/calls", wipe, "Origin", "http://127.0.0.1:9", http.StatusForbidden},
		{"/api/calls", wipe, "Origin", "null", http.StatusForbidden},
		{"/api/calls", `{"tool":"disconnect"}`, "Origin", c.origin, http.StatusBadRequest},
	} {
		status, body := c.send(t, test.path, test.body, map[string]string{test.header: test.value})
		if status != test.want || strings.Contains(body.Text, c.token) {
			t.Errorf("%+v: got %d, %.200s", test, status, body.Text)
		}
	}
	c.state(t).Want(t, "calls", "[]")
}

func TestConsoleAnswersAndUndoesForAnyCaller(t *testing.T) {
	audit := filepath.Join(t.TempDir(), "audit.jsonl")
	server := startTeam(t, harness.Env{"CONSOLE_PORT": "0", "AUDIT_LOG": audit})
	c, ann := consoleOf(t, server.Process), server.Connect(t, annsToken, harness.Options{})
	approve := func() {
		t.Helper()
		c.call(t, answerTool, yes(c.state(t).String("pending.0.exhibit.ticket")), 0).Want(t, "approved", "true")
	}
	stock := harness.Args{"sql": "SELECT sum(stock) FROM products"}
	before := ann.OK(t, "query", stock).JSON("rows")

	asked, exhibit := show(t, ann, "execute", restock())
	asked.Want(t, "pending", "true")
	if exhibit.Text != "" || strings.Contains(asked.Text, c.token) {
		t.Errorf("a client with no view got %s and %s", asked.Text, exhibit.Text)
	}
	c.state(t).Want(t, "pending.0.caller", `"ann"`)
	approve()
	undo := harness.Args{"id": ann.OK(t, "execute", restock()).String("undoId")}
	written, _ := strconv.Atoi(c.state(t).JSON("calls.0.id"))
	c.call(t, "undo", undo, written).Want(t, "pending", "true")
	approve()
	c.call(t, "undo", undo, written).Want(t, "success", "true")
	ann.OK(t, "query", stock).Want(t, "rows", before)

	lines, err := os.ReadFile(audit)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(lines)) {
		entry := harness.Reply{Text: line}
		byConsole := entry.String("tool") == "undo" || entry.String("tool") == answerTool
		if (entry.String("identity") == "console") != byConsole {
			t.Errorf("the audit log has %s", line)
		}
	}
}

func TestConsoleHistoryIsBoundedAndHoldsNoPassword(t *testing.T) {
	client := harness.Start(t, demo(harness.Env{"CONSOLE_PORT": "0"}))
	c := consoleOf(t, client.Process)
	for range 205 {
		client.OK(t, "query", harness.Args{"sql": "SELECT 1"})
	}
	client.Call(t, "connect", harness.Args{"type": "none", "password": "swordfish"})
	state := c.state(t)
	_, last := c.send(t, "/api/calls/206", "", nil)
	last.Want(t, "exhibit.tool", `"connect"`)
	if calls := len(state.List("calls")); calls != 200 || strings.Contains(state.Text+last.Text, "swordfish") {
		t.Errorf("%d calls are kept, and the last is %s", calls, last.Text)
	}
}

func TestConsoleCommand(t *testing.T) {
	cmd := harness.Command(t, harness.Options{Args: []string{"console", "--demo", "--permission-mode=readonly"}})
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if cmd.Process.Signal(os.Interrupt) != nil {
			_ = cmd.Process.Kill() // Windows has no interrupt to send.
		}
		_ = cmd.Wait()
	})
	address, _ := bufio.NewReader(stdout).ReadString('\n')
	c := consoleAt(t, address)
	c.call(t, "query", harness.Args{"sql": "SELECT count(*) AS n FROM products"}, 0).Want(t, "rows.0.n", "36")
	c.call(t, "execute", restock(), 0).Want(t, "code", `"refused"`)
}

func TestTakenPort(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	env := harness.Env{"CONSOLE_PORT": strconv.Itoa(taken.Addr().(*net.TCPAddr).Port), "CONFIRM_WRITES": "always"}
	client := harness.Start(t, demo(env))
	client.AwaitLog(t, `WARN.*without the console`)
	client.Fail(t, "refused", "execute", restock()).Want(t, "pending", "")
	alone := harness.Run(t, harness.Options{Args: []string{"console"}, Env: env}, "")
	if alone.Status != 1 || !strings.Contains(alone.Stderr, "--console-port") {
		t.Errorf("by itself, the console gave %+v", alone)
	}
}
