package tools

import (
	"context"
	"crypto/sha256"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/encode"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/replay"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// mayPersist reports whether the call asks for a change that lasts, on a database that it may use.
func (c *call) mayPersist() bool {
	return c.tool.effect == changesData && !c.args.flag("dryRun") && c.selectDatabase() == nil
}

// runOnce runs a write, unless the call repeats one that took effect and whose reply was lost.
func (c *call) runOnce(ctx context.Context) Response {
	c.pending = c.set.replies.Begin(ctx, c.replayKey())
	defer c.pending.End(nil)
	kept, err := c.pending.Earlier(ctx)
	if err != nil {
		return c.respond(ctx, nil, err)
	}
	if kept != nil {
		c.trail.replayed = true
		c.finish(ctx, nil)
		c.pending.End(kept) // this reply may be lost too
		return c.show(Response{Text: markReplayed(kept.Text), IsError: kept.IsError})
	}
	reply, err := c.run(ctx)
	return c.respond(ctx, reply, err)
}

// unknownOutcome holds the fields of a write that was abandoned or panicked, and so could not give its own.
type unknownOutcome struct {
	Committed  *bool `json:"committed"`
	RolledBack bool  `json:"rolledBack"`
}

func (c *call) replayKey() replay.Key {
	return sha256.Sum256(encode.Marshal(struct {
		Caller       settings.Caller
		Client, Tool string
		Database     uint64
		Arguments    arguments
	}{c.Session.Caller, c.Client, c.Name, c.db.ID, c.args}))
}

// markReplayed adds the mark after success, which every reply begins with.
func markReplayed(reply string) string { return strings.Replace(reply, ",", `,"replayed":true,`, 1) }

// briefReply is what is kept of a reply when there is no room for all of it.
func briefReply(err error) string {
	const rest = `"truncated":true,"truncatedBy":"bytes","elapsedMs":0}`
	if err == nil {
		return `{"success":true,` + rest
	}
	return `{"success":false,"error":"The write failed, but some of its changes may have been kept.",` +
		`"code":"` + string(conns.CodeOf(err)) + `",` + rest
}
