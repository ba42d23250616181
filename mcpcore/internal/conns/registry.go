package conns

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/connstr"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/notes"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// Registry holds the configured databases, which all sessions share.
type Registry struct {
	engines []engine.Engine
	ceiling settings.Policy
	// replyLimitSet reports that the ceiling's MaxResponseBytes is not the default.
	replyLimitSet bool
	fixed         bool
	configured    []*Database
	// defaultName names the database that a session starts on.
	defaultName string

	mu       sync.Mutex
	sessions map[*Session]struct{}
}

// NewRegistry checks the configured connections without reaching them.
func NewRegistry(s *settings.Settings, engines []engine.Engine) (*Registry, error) {
	r := &Registry{
		engines: engines, ceiling: s.Policy.WithDefaults(), fixed: s.FixedConnections,
		replyLimitSet: s.Policy.MaxResponseBytes != 0, defaultName: s.Default, sessions: map[*Session]struct{}{},
	}
	err := checkPolicy(r.ceiling)
	if err == nil {
		_, err = notes.Open(r.ceiling.NotesFile)
	}
	for _, c := range s.Connections {
		if err == nil {
			err = r.add(c)
		}
	}
	if err == nil && r.defaultName != "" && r.Configured(r.defaultName) == nil {
		err = fmt.Errorf("the default connection %q is not defined", s.Default)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Registry) add(c settings.Connection) error {
	name := cmp.Or(c.Name, "default")
	db, err := r.openConfigured(name, c)
	if err != nil {
		if failure, ok := errors.AsType[*engine.Error](err); ok && failure.Hint != "" {
			err = fmt.Errorf("%s. %s", strings.TrimSuffix(err.Error(), "."), failure.Hint)
		}
		return fmt.Errorf("connection %q: %w", name, err)
	}
	db.Description = c.Description
	db.ReplyLimitSet = r.replyLimitSet || c.Policy.MaxResponseBytes != 0
	r.configured = append(r.configured, db)
	r.defaultName = cmp.Or(r.defaultName, name)
	return nil
}

func (r *Registry) openConfigured(name string, c settings.Connection) (*Database, error) {
	if r.Configured(name) != nil {
		return nil, errors.New("it is defined twice")
	}
	policy := under(c.Policy, r.ceiling)
	if err := checkPolicy(policy); err != nil {
		return nil, err
	}
	eng, cfg, err := connstr.Resolve(c.URL, c.Target, r.engines)
	if err != nil {
		return nil, err
	}
	return r.open(name, eng, cfg, policy)
}

// All returns the configured databases, in their order.
func (r *Registry) All() []*Database { return r.configured }

// Configured returns the database of that name, or nil.
func (r *Registry) Configured(name string) *Database {
	if i := slices.IndexFunc(r.configured, func(db *Database) bool { return db.Name == name }); i >= 0 {
		return r.configured[i]
	}
	return nil
}

// openTarget opens a target that a caller named. Where that may be a configured database
// by another route, the stricter policy of the two applies.
func (r *Registry) openTarget(name, url string, target engine.Config, ceiling settings.Policy) (*Database, error) {
	eng, cfg, err := connstr.Resolve(url, target, r.engines)
	if err != nil {
		return nil, err
	}
	policy, where := ceiling, locationOf(eng.Info(), cfg)
	replyLimitSet := r.replyLimitSet
	for _, db := range r.configured {
		if where.overlaps(db.location) {
			policy = under(db.Policy, policy)
			replyLimitSet = replyLimitSet || db.ReplyLimitSet
		}
	}
	policy.AllowFunctions = ceiling.AllowFunctions
	db, err := r.open(name, eng, cfg, policy)
	if err != nil {
		return nil, err
	}
	db.ReplyLimitSet = replyLimitSet
	return db, nil
}

// SchemaChanged tells each session that is on db that its list of tables may have changed.
func (r *Registry) SchemaChanged(db *Database) {
	for _, session := range r.liveSessions() {
		if current := session.Current(); current != nil && current.pool == db.pool {
			session.changed()
		}
	}
}

func (r *Registry) liveSessions() []*Session {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Collect(maps.Keys(r.sessions))
}

// Close closes every pool. Sessions that are on loan close when they come back.
func (r *Registry) Close() {
	var closing sync.WaitGroup
	for _, session := range r.liveSessions() {
		closing.Go(session.Close)
	}
	for _, db := range r.configured {
		closing.Go(db.pool.close)
	}
	closing.Wait()
}
