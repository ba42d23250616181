package service

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/tools"
)

const (
	// approvalKey names both our one input request and the one field of its form.
	approvalKey = "approve"
	// The field is optional because the client's own Accept button is the answer. A box that is unticked overrules it.
	approvalForm = `{"type":"object",` +
		`"properties":{"approve":{"type":"boolean","title":"Run this write","default":true}}}`
)

// questionResult asks for input on the sessionless revision, where a server cannot send requests of its own.
type questionResult struct {
	mcp.ResultBase
	ResultType    string              `json:"resultType"`
	InputRequests mcp.InputRequestMap `json:"inputRequests"`
	RequestState  string              `json:"requestState"`
}

func inputRequired(q *tools.Question) mcp.Result {
	return &questionResult{
		ResultType: "input_required", RequestState: q.Ticket,
		InputRequests: mcp.InputRequestMap{approvalKey: elicitation(q.Text)},
	}
}

func elicitation(question string) *mcp.ElicitParams {
	return &mcp.ElicitParams{Mode: "form", Message: question, RequestedSchema: json.RawMessage(approvalForm)}
}

func approves(response mcp.InputResponse) bool {
	result, ok := response.(*mcp.ElicitResult)
	if !ok || result == nil || result.Action != "accept" {
		return false
	}
	ticked, given := result.Content[approvalKey]
	return !given || ticked == true
}

func personOf(req *mcp.CallToolRequest) (person tools.Person) {
	// A retry that lacks the answer is a new call, and is asked about again.
	if response, ok := req.Params.InputResponses[approvalKey]; ok {
		person.Answer = &tools.Answer{Ticket: req.Params.RequestState, Approved: approves(response)}
	}
	// Reading the capabilities has a cost that only a question should bear.
	person.CanAsk = func() (tools.Ask, bool) {
		capabilities := req.ClientCapabilities()
		switch {
		case capabilities == nil || capabilities.Elicitation == nil,
			capabilities.Elicitation.Form == nil && capabilities.Elicitation.URL != nil:
			return nil, false
		case req.ProtocolVersion() >= sessionlessRevision:
			return nil, true
		}
		return func(ctx context.Context, question string) (bool, error) {
			result, err := req.Session.Elicit(ctx, elicitation(question))
			return err == nil && approves(result), err
		}, true
	}
	return person
}
