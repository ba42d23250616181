package tools

import (
	"context"
	"crypto/sha256"
	"errors"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/approval"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/write"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// A Person is whoever uses the client.
type Person struct {
	// CanAsk reports whether the client can ask them. With no Ask, the client takes
	// a [Response.Question], and repeats the call with an Answer.
	CanAsk func() (Ask, bool)
	Answer *Answer
}

// Ask puts a question and waits for the answer.
type Ask func(ctx context.Context, question string) (approved bool, err error)

// A Question takes the place of a reply.
type Question struct {
	Text, Ticket string
}

// An Answer is what a client says that the person made of the question with that ticket.
type Answer struct {
	Ticket   string
	Approved bool
}

func unapproved(why string) *engine.Error {
	return engine.Errorf(engine.CodeRefused,
		"The write needs a person's approval (CONFIRM_WRITES), and %s. Nothing was changed.", why)
}

func declined() error {
	return unapproved("they did not give it").WithHint("Do not try it another way. Ask them what they want instead.")
}

// ask returns nil once the person has approved.
func (c *call) ask(ctx context.Context, req writeRequest, outcome *write.Outcome) error {
	c.exhibitTrial(req, outcome)
	ask, canAsk := c.Person.CanAsk()
	if !canAsk && c.exhibited() {
		return c.leavePending(req, outcome)
	}
	if !canAsk {
		return unapproved("this client cannot ask for it").
			WithHint("It takes a client with MCP elicitation or MCP Apps, the console (CONSOLE_PORT), " +
				"or any-db-mcp call at a terminal. dryRun needs no approval.")
	}
	text, patience := c.describeWrite(req, outcome), c.policy().WriteTimeout
	if ask == nil {
		c.question = &Question{text, c.set.tickets.Issue(c.subject(req), outcome.Question.Terms, patience)}
		return unapproved("they have yet to answer")
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if c.pending != nil {
		// The question may have been lost with the call, and the repeat will ask its own.
		defer context.AfterFunc(c.pending.Repeated(), cancel)()
	}
	approved, err := ask(waiting, text)
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return unapproved("no answer came in time")
	case err != nil:
		return unapproved("the client failed to ask: " + err.Error())
	case !approved:
		return declined()
	default:
		return nil
	}
}

// redeemAnswer returns the terms of the approval that came with the call or before it, if one did.
func (c *call) redeemAnswer(req writeRequest) (*write.Terms, error) {
	answer := c.Person.Answer
	err := c.selectDatabase()
	if err != nil || req.dryRun || c.policy().ConfirmWrites == settings.ConfirmNever {
		return nil, err
	}
	if answer == nil {
		return c.takeVerdict(req)
	}
	terms, ok := c.set.tickets.Redeem(answer.Ticket, c.subject(req))
	switch {
	case !ok:
		return nil, unapproved("the answer is not to an open question about this very write").
			WithHint("An approval works once, for a limited time. Call again without it.")
	case !answer.Approved:
		return nil, declined()
	default:
		return &terms, nil
	}
}

func (c *call) subject(req writeRequest) approval.Subject {
	return sha256.Sum256(encode.Marshal(struct {
		Caller           settings.Caller
		Tool, DB, Target string
		Digest           string
		Steps            []writeStep
	}{c.Session.Caller, c.Name, c.db.Name, c.db.Target(), req.digest, req.steps}))
}
