package mcpcore

import (
	"context"
	"slices"
	"sync"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/conns"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/explore"
)

// Report is what [Server.Check] found out about one configured connection.
type Report struct {
	Name, Type string
	// Target names the database, with no secret.
	Target string
	Mode   engine.Mode
	// Err is why the database could not be reached, and is usually an [*engine.Error] with a hint.
	Err    error
	Server engine.Server
	// ExcessRights are the account's rights that Mode has no use for.
	ExcessRights []string
	// Warnings are sentences about the connection's settings.
	Warnings []string
}

// Check tries every configured connection, side by side, and reports on them in order.
func (s *Server) Check(ctx context.Context) []Report {
	databases := s.host.Registry.All()
	reports := make([]Report, len(databases))
	var checks sync.WaitGroup
	for i, db := range databases {
		checks.Go(func() { reports[i] = check(ctx, db) })
	}
	checks.Wait()
	return reports
}

func check(ctx context.Context, db *conns.Database) Report {
	ctx, cancel := context.WithTimeout(ctx, db.Policy.QueryTimeout)
	defer cancel()
	var server engine.Server
	var warnings []string
	report := Report{Name: db.Name, Type: db.Type, Target: db.Target(), Mode: db.Policy.Mode}
	report.Err = conns.Supervise(ctx, func(ctx context.Context) error {
		return db.Use(ctx, func(lease *conns.Lease) (err error) {
			server, err = lease.Conn.Server(ctx)
			if err != nil {
				return err
			}
			warnings, err = lease.ReviewPrivacy(ctx)
			if err != nil {
				const unread = "The catalog could not be read, so masks and hidden tables were not checked: "
				warnings = []string{unread + err.Error()}
				return nil //nolint:nilerr // the connection works, and the warning tells the rest
			}
			// These read the same catalog, and what they cannot read they have nothing to say about.
			ofNotes, _ := lease.ReviewNotes(ctx)
			ofDocuments, _ := explore.ReviewDocuments(ctx, lease)
			warnings = slices.Concat(warnings, ofDocuments, ofNotes)
			return nil
		})
	})
	if report.Err == nil {
		report.Server, report.Warnings = server, warnings
	}
	report.ExcessRights = db.ExcessRights(report.Server)
	report.Warnings = slices.Concat(db.Notices(), report.Warnings)
	return report
}
