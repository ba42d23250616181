package stdio

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
)

// toolCall returns the line of a tool call. Padding makes its parameters too long to take the direct way.
func toolCall(members string, padded bool) string {
	if padded {
		members += strings.Repeat(" ", maxDirectParams)
	}
	return `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{` + members + "}}\n"
}

func TestDirectCallsAreAnsweredAsTheSDKWould(t *testing.T) {
	const revision = `"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}`
	synctest.Test(t, func(t *testing.T) {
		p := start(t)
		for members, want := range map[string]string{
			`"name":"wait","arguments":{}`:                                                       "finished",
			`"name":"wait","arguments":null,"_meta":{"progressToken":7}`:                         "finished",
			`"name":"wait","arguments":{},"NAME":"other"`:                                        "finished",
			`"name":"wait","arguments":{"ms":"<soon>"}`:                                          "cannot unmarshal",
			`"name":"<other>"`:                                                                   "unknown tool",
			`"Name":"wait"`:                                                                      "unknown tool",
			`"name":"wait","arguments":{},` + fmt.Sprintf(revision, "2026-07-28"):                "serverInfo",
			`"name":"wait","arguments":{},` + fmt.Sprintf(revision, "2999-01-01"):                "unsupported protocol version",
			`"name":"wait","arguments":` + strings.Repeat("[", 1000) + strings.Repeat("]", 1000): "nesting depth",
		} {
			p.send(toolCall(members, false))
			short := <-p.lines
			p.send(toolCall(members, true))
			long := strings.ReplaceAll(<-p.lines, strings.Repeat(" ", maxDirectParams), "")
			if short != long || !strings.Contains(short, want) {
				t.Errorf("%.80s: got %.300s and %.300s, want both the same, with %q", members, short, long, want)
			}
		}
	})
}

func TestCallIsCancelledOnEitherWay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := start(t)
		for _, padded := range []bool{false, true, false} {
			p.send(toolCall(`"name":"wait","arguments":{"ms":60000}`, padded))
			p.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"1"}}` + "\n")
			if synctest.Wait(); len(p.lines) > 0 {
				t.Fatalf("the cancellation of another id brought %s", <-p.lines)
			}
			p.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}` + "\n")
			p.expectSilentCancellation()
		}
	})
}

func TestResultSentAsideEndsItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := start(t)
		synctest.Wait()
		p.send(toolCall(`"name":"wait","arguments":{"aside":true}`, false))
		p.expect(`"id":1,"result":"sent aside"`)
		p.send(wait(1, 0))
		p.expect(`"id":1`, "finished")
	})
}
