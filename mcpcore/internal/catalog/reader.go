// Package catalog keeps the structure of a database, finds tables in it by the names that people type, and searches it.
package catalog

import (
	"context"
	"sync/atomic"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A Cache keeps the latest catalog of one database, for as long as the database says that it is current.
type Cache struct {
	names, columns, full cacheSlot
	seen                 seenTables
}

// A cacheSlot keeps one snapshot. Its turn lets one reader load while the others wait for the result.
type cacheSlot struct {
	kept atomic.Pointer[Snapshot]
	turn chan struct{}
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	c := &Cache{}
	for _, slot := range []*cacheSlot{&c.names, &c.columns, &c.full} {
		slot.turn = make(chan struct{}, 1)
	}
	return c
}

func (s *cacheSlot) at(version string) *Snapshot {
	if kept := s.kept.Load(); kept != nil && kept.version == version {
		return kept
	}
	return nil
}

// A Reader reads the catalog through one session. Nothing that it returns is stale.
type Reader struct {
	Inspector engine.Inspector
	Cache     *Cache
	// ByName says that a listing is dear, so that a table is first sought under the very name that it is given.
	ByName bool
}

// Names returns the listed tables, perhaps with no more than their names, kinds and comments.
func (r Reader) Names(ctx context.Context) (*Snapshot, error) {
	return r.cached(ctx, &r.Cache.names, engine.Scope{NamesOnly: true})
}

// Columns returns the listed tables, perhaps with no more than their columns and the keys of their indexes.
func (r Reader) Columns(ctx context.Context) (*Snapshot, error) {
	columns := engine.Scope{ColumnsOnly: true}
	finder, ok := r.Inspector.(engine.TableFinder)
	if !ok {
		return r.cached(ctx, &r.Cache.columns, columns)
	}
	version, err := finder.ColumnsVersion(ctx)
	if err != nil {
		return nil, err
	}
	if version == "" {
		return r.Inspect(ctx, columns)
	}
	return r.load(ctx, &r.Cache.columns, columns, version)
}

// Full returns the listed tables in full.
func (r Reader) Full(ctx context.Context) (*Snapshot, error) {
	return r.cached(ctx, &r.Cache.full, engine.Scope{})
}

// cached keeps scope on a slot, where the database has a version.
func (r Reader) cached(ctx context.Context, slot *cacheSlot, scope engine.Scope) (*Snapshot, error) {
	// The version is read first, so that a change during the load makes the snapshot look old, never new.
	version, err := r.Inspector.CatalogVersion(ctx)
	if err != nil {
		return nil, err
	}
	if version == "" {
		return r.Inspect(ctx, scope)
	}
	if full := r.Cache.full.at(version); full != nil {
		return full, nil
	}
	return r.load(ctx, slot, scope, version)
}

// load returns what a slot has at a version, and fills it first if need be.
func (r Reader) load(ctx context.Context, slot *cacheSlot, scope engine.Scope, version string) (*Snapshot, error) {
	select {
	case slot.turn <- struct{}{}:
		defer func() { <-slot.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if kept := slot.at(version); kept != nil {
		return kept, nil
	}
	snapshot, err := r.Inspect(ctx, scope)
	if err != nil {
		return nil, err
	}
	snapshot.version = version
	slot.kept.Store(snapshot)
	if snapshot.Whole {
		r.Cache.full.kept.Store(snapshot)
	}
	return snapshot, nil
}

// Inspect reads part of the catalog afresh.
func (r Reader) Inspect(ctx context.Context, scope engine.Scope) (*Snapshot, error) {
	found, err := r.Inspector.Inspect(ctx, scope)
	if err != nil {
		return nil, err
	}
	return NewSnapshot(found), nil
}

// Describe finds one table by the name that a caller typed, and reads it afresh with the keys that touch it.
func (r Reader) Describe(ctx context.Context, schema, table string) (*engine.Table, *Snapshot, error) {
	if r.ByName && table != "" {
		snapshot, err := r.Inspect(ctx, engine.Scope{Schema: schema, Table: table})
		if err != nil {
			return nil, nil, err
		}
		if name, ok := snapshot.Find(engine.Name{Schema: schema, Name: table}); ok {
			return snapshot.Table(name), snapshot, nil
		}
	}
	name, err := r.Resolve(ctx, schema, table)
	if err != nil {
		return nil, nil, err
	}
	snapshot, err := r.Inspect(ctx, engine.Scope{Schema: name.Schema, Table: name.Name})
	if err != nil {
		return nil, nil, err
	}
	found := snapshot.Table(name)
	if found == nil {
		return nil, nil, engine.Errorf(engine.CodeNotFound, "The table %q no longer exists.", name)
	}
	return found, snapshot, nil
}

// ColumnsOf returns the table that a name in a statement means, perhaps with no more than its columns, or nil.
// It takes one round trip for a name that is spelt as the catalog has it, however many tables there are.
func (r Reader) ColumnsOf(ctx context.Context, name engine.Name) (*engine.Table, error) {
	table, err := r.columnsOf(ctx, name)
	if err == nil {
		r.Cache.seen.note(name, table)
	}
	return table, err
}

func (r Reader) columnsOf(ctx context.Context, name engine.Name) (*engine.Table, error) {
	table, err := r.columnsOfExactly(ctx, name)
	if table != nil || err != nil {
		return table, err
	}
	listed, err := r.Names(ctx)
	if err != nil {
		return nil, err
	}
	exact, ok := listed.Find(name)
	if !ok {
		return nil, nil
	}
	return r.columnsOfExactly(ctx, exact)
}

func (r Reader) columnsOfExactly(ctx context.Context, name engine.Name) (*engine.Table, error) {
	snapshot, err := r.Inspect(ctx, engine.Scope{Schema: name.Schema, Table: name.Name, ColumnsOnly: true})
	if err != nil {
		return nil, err
	}
	exact, ok := snapshot.Find(name)
	if !ok {
		return nil, nil
	}
	return snapshot.Table(exact), nil
}
