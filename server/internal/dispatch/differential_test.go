package dispatch_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	sqlite "github.com/any-db-mcp/any-db-mcp/engine-sqlite"
	"github.com/any-db-mcp/any-db-mcp/mcpcore"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
	"github.com/any-db-mcp/any-db-mcp/server/internal/dispatch"
	"github.com/any-db-mcp/any-db-mcp/server/internal/httpserve"
	"github.com/any-db-mcp/any-db-mcp/server/internal/httpserve/metrics"
	"github.com/any-db-mcp/any-db-mcp/server/internal/stdio"
)

const (
	older      = "2025-06-18"
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + older +
		`","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}`
	initialized = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
	selectOne   = `"name":"query","arguments":{"sql":"SELECT 9007199254740993 AS n, '<é\u2028\"\\' AS s"}`
	version     = `"io.modelcontextprotocol/protocolVersion":`
	newest      = version + `"` + dispatch.FirstSessionless + `"`
	capable     = `,"io.modelcontextprotocol/clientCapabilities":{}`
	info        = `,"io.modelcontextprotocol/clientInfo":`
)

// calls returns every pairing of some parameters with some _meta, sound or not.
func calls() (lines []string) {
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	for _, members := range []string{
		selectOne, selectOne + `,"NAME":"other"`, `"name":"query","arguments":{"sql":"SELEC"}`,
		`"name":"query","arguments":null`, `"name":"query"`, `"name":"query","arguments":[1]`,
		`"name":"<other>"`, `"Name":"query"`, `"name":7`, `"name":"query","arguments":` + nested(998),
		selectOne + `,"inputResponses":{"approve":{"action":"accept"}}`, selectOne + `,"inputResponses":3`,
	} {
		for _, meta := range []string{
			"", `"progressToken":7`, newest + capable, newest + capable + info + `{"name":"x","version":"1"}`,
			newest, newest + capable + info + "null", newest + capable + info + `{"name":1}`,
			newest + `,"io.modelcontextprotocol/clientCapabilities":{"elicitation":[]}`,
			version + `"2999-01-01"` + capable, version + `"` + older + `"`, version + "5",
		} {
			lines = append(lines, request(`"a"`, members+`,"_meta":{`+meta+"}"))
		}
	}
	return append(lines, request("1", selectOne), request("0", selectOne), request("-1", selectOne))
}

func request(id, members string) string {
	return `{"jsonrpc":"2.0","id":` + id + `,"method":"tools/call","params":{` + members + "}}"
}

func newCore(t *testing.T) *mcpcore.Server {
	s := settings.Settings{Connections: []settings.Connection{{URL: "sqlite::memory:"}}, FixedConnections: true}
	core, err := mcpcore.New(s, sqlite.New())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { core.Close() })
	return core
}

var elapsed = regexp.MustCompile(`(?i)ms\\":[\d.]+`)

// canonical spells a message in one way, without the time that it reports.
func canonical(text string) string {
	var message any
	if json.Unmarshal([]byte(text), &message) != nil {
		return text
	}
	spelt, _ := json.Marshal(message)
	return elapsed.ReplaceAllString(string(spelt), "")
}

func TestSoundCallsAreTaken(t *testing.T) {
	for _, meta := range []string{"", `"progressToken":7`, newest + capable + info + `{"name":"x","version":"1"}`} {
		if dispatch.Parse([]byte(request("1", selectOne+`,"_meta":{`+meta+"}"))) == nil {
			t.Errorf("a call with the _meta {%s} is left to the SDK", meta)
		}
	}
}

// overPipes starts a session, and returns a function that sends a line and reads the next.
func overPipes(t *testing.T, serve func(in io.ReadCloser, out io.WriteCloser)) func(string) string {
	inR, inW := io.Pipe()
	outR, outW := io.Pipe()
	go serve(inR, outW)
	t.Cleanup(func() { inW.Close() })
	replies := bufio.NewReader(outR)
	ask := func(line string) string {
		fmt.Fprintln(inW, line)
		reply, err := replies.ReadString('\n')
		if err != nil {
			t.Fatalf("%.200s: %v", line, err)
		}
		return canonical(reply)
	}
	ask(initialize)
	fmt.Fprintln(inW, initialized)
	return ask
}

func TestStdioAnswersAsTheSDKDoes(t *testing.T) {
	core := newCore(t)
	ours := overPipes(t, func(in io.ReadCloser, out io.WriteCloser) {
		_ = stdio.Serve(t.Context(), core.Session(settings.Caller{}), in, out)
	})
	theirs := overPipes(t, func(in io.ReadCloser, out io.WriteCloser) {
		_ = core.Session(settings.Caller{}).Run(t.Context(), &mcp.IOTransport{Reader: in, Writer: out})
	})
	for _, line := range calls() {
		if got, want := ours(line), theirs(line); got != want {
			t.Errorf("%.300s:\n got %.600s\nwant %.600s", line, got, want)
		}
	}
	if got := ours(request("1", selectOne)); !strings.Contains(got, "9007199254740993") {
		t.Errorf("the calls do not reach the database: %s", got)
	}
}

// A urlCatcher is a log that passes on where a server listens.
type urlCatcher chan string

func (c urlCatcher) Write(line []byte) (int, error) {
	if _, url, ok := strings.Cut(string(line), " url="); ok {
		c <- strings.TrimSpace(url)
	}
	return len(line), nil
}

func serveOurs(t *testing.T, stateless bool) string {
	url, stopped := make(urlCatcher, 1), make(chan struct{})
	ctx, stop := context.WithCancel(context.Background())
	core := newCore(t)
	go func() {
		defer close(stopped)
		logger := slog.New(slog.NewTextHandler(url, nil))
		config := httpserve.Config{Stateless: stateless}
		if err := httpserve.Serve(ctx, config, core, metrics.New(), logger); err != nil {
			t.Error(err)
			close(url)
		}
	}()
	t.Cleanup(func() {
		stop()
		<-stopped
	})
	return <-url
}

func serveTheirs(t *testing.T, stateless bool) string {
	core := newCore(t)
	server := core.Session(settings.Caller{})
	if stateless {
		server = core.Sessionless(settings.Caller{})
	}
	options := &mcp.StreamableHTTPOptions{Stateless: stateless}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options)
	listening := httptest.NewServer(handler)
	t.Cleanup(listening.Close)
	return listening.URL
}

// overHTTP shakes hands, and returns a function that gives the status, the type and the messages of a response.
func overHTTP(t *testing.T, url string) func(body string, header map[string]string) string {
	session := ""
	post := func(body string, header map[string]string) string {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
		r.RequestURI = ""
		r.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
			"Mcp-Session-Id": {session},
		}
		for name, value := range header {
			r.Header.Set(name, value)
		}
		response, err := http.DefaultClient.Do(r)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		session += response.Header.Get("Mcp-Session-Id")
		text, _ := io.ReadAll(response.Body)
		parts := []string{response.Status, response.Header.Get("Content-Type"), response.Header.Get("Cache-Control")}
		for line := range strings.Lines(string(text)) {
			parts = append(parts, canonical(strings.TrimPrefix(line, "data: ")))
		}
		return strings.Join(parts, " | ")
	}
	post(initialize, nil)
	post(initialized, nil)
	return post
}

func TestHTTPAnswersAsTheSDKDoes(t *testing.T) {
	const revision = "Mcp-Protocol-Version"
	headers := []map[string]string{
		nil, {revision: older}, {revision: "2020-01-01"}, {"Accept": "application/json"}, {"Accept": "*/*"},
		{"Content-Type": "text/plain"}, {"Content-Type": "application/json; charset=utf-8"}, {"Last-Event-ID": "1"},
	}
	for _, stateless := range []bool{false, true} {
		if stateless {
			for _, names := range [][2]string{{"tools/call", "query"}, {"tools/call", "<other>"}, {"", "query"}} {
				headers = append(headers, map[string]string{
					revision: dispatch.FirstSessionless, "Mcp-Method": names[0], "Mcp-Name": names[1],
				})
			}
		}
		ours, theirs := overHTTP(t, serveOurs(t, stateless)), overHTTP(t, serveTheirs(t, stateless))
		for _, header := range headers {
			bodies := calls()
			if header != nil && header["Mcp-Name"] == "" {
				bodies = bodies[:12] // the first tool and arguments, with each _meta
			}
			for _, body := range bodies {
				if got, want := ours(body, header), theirs(body, header); got != want {
					t.Fatalf("stateless %t, %v, %.300s:\n got %.600s\nwant %.600s", stateless, header, body, got, want)
				}
			}
		}
	}
}
