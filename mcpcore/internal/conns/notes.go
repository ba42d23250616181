package conns

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/notes"
)

// Notes returns what the operator has written about the database, without the parts of hidden tables.
func (l *Lease) Notes(ctx context.Context) (*notes.Notes, error) {
	if l.Database.notes == nil {
		return &notes.Notes{}, nil
	}
	visible, hidden, err := l.noteSubjects(ctx)
	if err != nil {
		return nil, err
	}
	return l.Database.notes.For(visible, hidden), nil
}

// ReviewNotes returns warnings about the notes.
func (l *Lease) ReviewNotes(ctx context.Context) ([]string, error) {
	if l.Database.notes == nil {
		return nil, nil
	}
	visible, hidden, err := l.noteSubjects(ctx)
	if err != nil {
		return nil, err
	}
	return l.Database.notes.For(visible, hidden).Review(visible, hidden), nil
}

func (l *Lease) noteSubjects(ctx context.Context) (visible *catalog.Snapshot, hidden notes.Hidden, err error) {
	visible, err = l.Catalog().Names(ctx)
	if err != nil {
		return nil, hidden, err
	}
	hidden.Name = func(name engine.Name) bool {
		if name.Schema == "" && len(visible.SearchPath) > 0 {
			name.Schema = visible.SearchPath[0] // or else secret.* would hide every heading
		}
		return l.Database.privacy.Hides(name)
	}
	hidden.Mentioned, err = l.HiddenMentions(ctx)
	return visible, hidden, err
}
