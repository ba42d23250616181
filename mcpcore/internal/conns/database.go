// Package conns holds the server's databases: their pools, their policies, and which of them each caller may use.
package conns

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/notes"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/privacy"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// A Database is a named connection as one caller may use it. Copies share the pool and the catalog.
type Database struct {
	Name, Description string
	// ID is the same in all copies, and in no other database of the process.
	ID uint64
	// Type is the engine's name.
	Type string
	// Policy has every field set.
	Policy settings.Policy
	// ReplyLimitSet reports that the operator chose the policy's MaxResponseBytes.
	ReplyLimitSet bool
	// Restriction, unless empty, is a sentence that says that the connection string lowered the mode.
	Restriction string

	// schemas are where unqualified names may lead. On some engines a database is a schema.
	schemas  []string
	location location
	pool     *pool
	catalog  *catalog.Cache
	privacy  *privacy.Policy
	notes    *notes.File
	memo     *catalog.Memo
	// tunnelled says that the location is as another machine sees it.
	tunnelled bool
}

var lastID atomic.Uint64

func (r *Registry) open(name string, eng engine.Engine, cfg engine.Config, policy settings.Policy) (*Database, error) {
	cfg.Mode = policy.Mode
	private, err := privacy.NewPolicy(policy, cfg.Database)
	if err != nil {
		return nil, err
	}
	written, err := notes.Open(policy.NotesFile)
	if err != nil {
		return nil, err
	}
	connector, err := eng.Open(cfg)
	if err != nil {
		return nil, err
	}
	db := &Database{
		Name:     name,
		ID:       lastID.Add(1),
		Type:     eng.Info().Name,
		Policy:   policy,
		schemas:  []string{cfg.Schema, cfg.Database},
		location: locationOf(eng.Info(), cfg),
		pool:     newPool(connector, policy.MaxPoolSize, policy.QueryTimeout),
		catalog:  catalog.NewCache(),
		privacy:  private,
		notes:    written,
		memo:     &catalog.Memo{},
	}
	db.pool.strangers = newStrangerCheck(eng.Info(), cfg, r.engines)
	db.tunnelled = cfg.Dial != nil
	if limiter, ok := connector.(engine.ModeLimiter); ok {
		db.restrict(limiter.MaxMode())
	}
	return db, nil
}

// restrict lowers the mode to what the connection string allows.
func (d *Database) restrict(allowed engine.Mode) {
	if lower(d.Policy.Mode, allowed) != d.Policy.Mode {
		d.Policy.Mode = allowed
		d.Restriction = "An option of the connection string restricts this connection to " + allowed.String() + " mode."
	}
}

// Target names the database for people.
func (d *Database) Target() string { return d.pool.connector.Target() }

// Notices lists what the user should know about the connection.
func (d *Database) Notices() []string {
	notices := d.pool.connector.Notices()
	if d.Restriction == "" {
		return notices
	}
	return append([]string{d.Restriction}, notices...)
}

// Use lends work a session. If a pooled session turns out to be dead, work runs once more
// on a new one, unless it has called [Lease.NoRetry] or its statement had begun to run.
func (d *Database) Use(ctx context.Context, work func(*Lease) error) error {
	return d.use(ctx, work, false)
}

// UseAtOnce is Use for a look at the connection's health. If all sessions are busy, it opens one more for the purpose.
func (d *Database) UseAtOnce(ctx context.Context, work func(*Lease) error) error {
	return d.use(ctx, work, true)
}

func (d *Database) use(ctx context.Context, work func(*Lease) error, urgent bool) error {
	retry, err := d.attempt(ctx, work, urgent)
	if retry {
		_, err = d.attempt(ctx, work, urgent)
	}
	return err
}

func (d *Database) attempt(ctx context.Context, work func(*Lease) error, urgent bool) (retry bool, err error) {
	slot, err := d.pool.takeSlot(ctx, urgent)
	if err != nil {
		return false, err
	}
	loan := newLoan(ctx, d, slot)
	defer loan.end()
	conn, reused, err := d.pool.acquire(ctx)
	if err != nil {
		loan.workReturned()
		return false, err
	}
	keep := false // stays so after a panic or an abandonment, which may have left a transaction open
	defer func() { d.pool.release(conn, keep && slot != d.pool.reserve) }()
	loan.proceed(false)
	lease := &Lease{Conn: conn, Database: d, loan: loan}
	err = lease.Scrub(work(lease))
	usable := conn.Usable()
	loan.workReturned()
	keep = usable && !lease.discard
	if keep || err == nil {
		return false, err
	}
	code := CodeOf(err)
	if code == engine.CodeConnectionFailed || code == engine.CodeTimeout || code == engine.CodeOutcomeUnknown {
		// What broke this session has probably broken the idle ones too.
		d.pool.dropIdle(time.Now())
	}
	return foundDead(err) && reused && !lease.noRetry && ctx.Err() == nil, err
}

// foundDead reports that a session failed before its statement began to run.
func foundDead(err error) bool {
	failure, ok := errors.AsType[*engine.Error](err)
	return ok && failure.Code == engine.CodeConnectionFailed && !failure.Started
}

// CodeOf returns the code under which err is reported.
func CodeOf(err error) engine.Code {
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		return failure.Code
	}
	switch {
	case err == nil:
		return ""
	case errors.Is(err, context.DeadlineExceeded):
		return engine.CodeTimeout
	case errors.Is(err, context.Canceled):
		return engine.CodeCancelled
	default:
		return engine.CodeSQL
	}
}

// ExcessRights names the rights of the account that the connection's mode has no use for.
func (d *Database) ExcessRights(server engine.Server) (names []string) {
	for _, right := range server.Rights {
		if right.NeededBy > d.Policy.Mode {
			names = append(names, right.Name)
		}
	}
	return names
}
