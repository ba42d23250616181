package metrics

import (
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

func wantLines(t *testing.T, m *Metrics, lines ...string) {
	t.Helper()
	recorder := httptest.NewRecorder()
	m.Serve(recorder, nil)
	for _, line := range lines {
		if !strings.Contains(recorder.Body.String(), line+"\n") {
			t.Errorf("no line %s in\n%.3000s", line, recorder.Body)
		}
	}
}

func TestCounts(t *testing.T) {
	m := New()
	m.Observe(settings.Call{Tool: "query", Connection: "prod", Rows: 3, Duration: 2 * time.Millisecond})
	m.Observe(settings.Call{Tool: "query", Connection: "prod", Code: engine.CodeTimeout, Duration: time.Second})
	wantLines(t, m,
		`# TYPE anydb_tool_calls_total counter`,
		`anydb_tool_calls_total{tool="query",connection="prod",outcome="ok"} 1`,
		`anydb_tool_calls_total{tool="query",connection="prod",outcome="timeout"} 1`,
		`anydb_tool_rows_total{tool="query",connection="prod"} 3`,
		`anydb_tool_duration_seconds_bucket{tool="query",connection="prod",le="0.005"} 1`,
		`anydb_tool_duration_seconds_count{tool="query",connection="prod"} 2`)
}

func TestNamesStayText(t *testing.T) {
	m := New()
	m.Observe(settings.Call{Tool: "a\"} 9\n{,=", Connection: `büro\`})
	wantLines(t, m, `anydb_tool_calls_total{tool="a\"} 9\n{,=",connection="büro\\",outcome="ok"} 1`)
}

func TestSeriesAreBounded(t *testing.T) {
	m := New()
	for i := range maxSeries + 5 {
		m.Observe(settings.Call{Tool: strconv.Itoa(i)})
	}
	wantLines(t, m, `anydb_tool_calls_total{tool="other",connection="other",outcome="ok"} 5`)
}
