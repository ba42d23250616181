package service

import (
	"context"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/delivery"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
)

// sessionlessRevision is the first revision whose results state their type.
const sessionlessRevision = "2026-07-28"

// toolResult is [mcp.CallToolResult] without its nested MarshalJSON methods,
// after each of which encoding/json would scan the whole text again.
type toolResult struct {
	mcp.ResultBase
	Content    []textContent `json:"content"`
	IsError    bool          `json:"isError,omitempty"`
	ResultType string        `json:"resultType,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// callTool calls done if it has to send the result aside, and so cannot return.
func (s *service) callTool(ctx context.Context, req *mcp.CallToolRequest, done func()) (mcp.Result, error) {
	call := tools.Request{
		Name: req.Params.Name, Arguments: req.Params.Arguments, Requester: s.requester(req), Person: personOf(req),
	}
	if token := req.Params.GetProgressToken(); token != nil {
		call.Progress = func(done int64, message string) {
			if ctx.Err() != nil {
				return // nothing more is sent about a cancelled request
			}
			progress := &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(done), Message: message}
			_ = req.Session.NotifyProgress(ctx, progress) // a client that cannot be told still gets its reply
		}
	}
	receipt := delivery.FromContext(ctx)
	if receipt != nil && receipt.SendAside != nil {
		call.RespondAside = func(response tools.Response) {
			defer done()
			receipt.SendAside(s.signed(req, resultOf(req, call.Requester, response)))
		}
	}
	response, err := s.Tools.Call(ctx, call)
	if err != nil {
		return nil, invalidParams(err)
	}
	return s.signed(req, resultOf(req, call.Requester, response)), nil
}

// signed names the server in a result of a sessionless revision, as the SDK does where it dispatches the call.
func (s *service) signed(req *mcp.CallToolRequest, result mcp.Result) mcp.Result {
	if stated, _ := req.Params.Meta[mcp.MetaKeyProtocolVersion].(string); stated >= sessionlessRevision {
		meta := map[string]any{mcp.MetaKeyServerInfo: s.identity}
		maps.Copy(meta, result.GetMeta())
		result.SetMeta(meta)
	}
	return result
}

func resultOf(req *mcp.CallToolRequest, from tools.Requester, response tools.Response) mcp.Result {
	if response.Question != nil {
		return inputRequired(response.Question)
	}
	result := &toolResult{Content: []textContent{{"text", response.Text}}, IsError: response.IsError}
	if from.View {
		result.Meta = mcp.Meta{exhibitKey: string(encode.Marshal(response.Exhibit))}
	}
	if req.ProtocolVersion() >= sessionlessRevision {
		result.ResultType = "complete"
	}
	return result
}

func invalidParams(err error) error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: err.Error()}
}
