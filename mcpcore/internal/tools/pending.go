package tools

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/approval"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/write"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// AnswerTool names the tool by which a view passes on a person's answer. It exists for views alone.
const AnswerTool = "answer_pending_write"

// A pendingWrite is what is kept of a write, beside its terms, until a person has answered.
type pendingWrite struct {
	caller  string
	db      *conns.Database
	exhibit Exhibit
}

// pendingError is the refusal of a write that a person can still approve.
type pendingError struct{ error }

func (e pendingError) Unwrap() error { return e.error }

// leavePending keeps the question for the view and the console. Its ticket goes in the exhibit alone.
func (c *call) leavePending(req writeRequest, outcome *write.Outcome) error {
	c.exhibit.Ticket = c.set.unanswered.Post(approval.Write[write.Terms, pendingWrite]{
		Subject: c.subject(req), Caller: callerKey(c.Session), Terms: outcome.Question.Terms,
		Shown:    pendingWrite{c.Session.Caller.Name, c.db, c.completeExhibit()},
		Lifetime: c.policy().WriteTimeout,
	}).Ticket
	place := "the any-db-mcp console"
	if c.View {
		place = "the view that is shown with this call"
	}
	return pendingError{unapproved("they have yet to answer").
		WithHint("Ask them to answer in %s, and wait. After a yes, make the very same call again.", place)}
}

// takeVerdict returns the terms on which a person has approved the write while it was pending, if they have.
func (c *call) takeVerdict(req writeRequest) (*write.Terms, error) {
	taken, verdict := c.set.unanswered.Take(c.subject(req))
	switch verdict {
	case approval.Approved:
		c.exhibit.Trial = taken.Shown.exhibit.Trial
		return &taken.Terms, nil
	case approval.Declined:
		return nil, declined()
	default:
		return nil, nil
	}
}

func answerTool() *tool {
	return &tool{
		name:        AnswerTool,
		description: "Pass on a person's answer from the view.",
		effect:      changesSession,
		params: []param{
			{name: "ticket", kind: text, required: true},
			{name: "approve", kind: boolean, required: true},
		},
		run: runAnswer,
	}
}

type answerReply struct {
	Approved bool `json:"approved"`
}

func runAnswer(_ context.Context, c *call) (any, error) {
	verdict, note := approval.Declined, "-- declined\n"
	if c.args.flag("approve") {
		verdict, note = approval.Approved, "-- approved\n"
	}
	mayAnswer := func(caller string) bool { return c.Console || caller == callerKey(c.Session) }
	answered, ok := c.set.unanswered.Answer(c.args.text("ticket"), verdict, mayAnswer)
	if !ok {
		return nil, engine.Errorf(engine.CodeRefused, "This write no longer awaits an answer.").
			WithHint("It has been answered, or has expired or changed. If it is still wanted, it must be sent again.")
	}
	c.db = answered.db
	c.trail.statements = []string{note + strings.Join(answered.exhibit.Statements, ";\n")}
	return answerReply{verdict == approval.Approved}, nil
}

// AnswerDefinition returns the definition of [AnswerTool], or nil if none of the session's writes can be pending.
func (s *Set) AnswerDefinition(session *conns.Session) *mcp.Tool {
	asks := func(db *conns.Database) bool { return db.Policy.ConfirmWrites != settings.ConfirmNever }
	if session.Policy.Mode == engine.ReadOnly ||
		session.Policy.ConfirmWrites == settings.ConfirmNever && !slices.ContainsFunc(session.Configured(), asks) {
		return nil
	}
	return answerTool().definition(offer{s.settings, session})
}

// An Unanswered is a pending write as the console lists it.
type Unanswered struct {
	Caller  string    `json:"caller"`
	Expires time.Time `json:"expires"`
	Exhibit Exhibit   `json:"exhibit"`
}

// Unanswered returns every caller's pending writes, oldest first.
func (s *Set) Unanswered() []Unanswered {
	listed := []Unanswered{}
	for _, w := range s.unanswered.Unanswered() {
		w.Shown.exhibit.Ticket = w.Ticket
		listed = append(listed, Unanswered{w.Shown.caller, w.Expires, w.Shown.exhibit})
	}
	return listed
}
