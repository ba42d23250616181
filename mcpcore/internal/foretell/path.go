package foretell

import (
	"context"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// redirect follows a statement that changes where names without a schema are looked up.
func (s *statement) redirect() {
	if s.shape.Verb != "USE" && !s.leads(s.dialect.Script.Redirects) || s.terms.Has("ROLE", "AUTHORIZATION") {
		return
	}
	// A query of today would not find the functions and types that the script now does.
	s.path, s.extended = nil, true
	list := s.terms.After("=", "TO", "SCHEMA", "USE")
	s.lost = list == nil
	for _, token := range s.tree.Tokens[len(s.terms)-len(list):] {
		if token.Kind != sqlscan.Symbol && !token.Is("DEFAULT") {
			s.path = append(s.path, token.Name(s.dialect))
		}
	}
}

func (t *Teller) onPath(ctx context.Context, name string) (*table, error) {
	for _, schema := range t.path {
		if schema == "" {
			continue
		}
		if found, err := t.table(ctx, engine.Name{Schema: schema, Name: name}); found != nil || err != nil {
			return found, err
		}
	}
	return nil, nil
}
