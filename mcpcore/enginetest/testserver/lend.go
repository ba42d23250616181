package testserver

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
)

// Lend starts the server of [Spec.Shared], and returns the environment variables with which other test binaries use it
// while this process lives. There are none if the environment already names a server, or if no program is installed.
func (s *Spec) Lend() (variables []string, err error) {
	if os.Getenv(variable(s.Name, "URL")) != "" {
		return nil, nil
	}
	s.once.Do(func() { s.shared, s.err = s.obtain() })
	if errors.Is(s.err, errNotInstalled) {
		return nil, nil // each test says what to install
	}
	if s.err != nil {
		return nil, fmt.Errorf("starting %s: %w", s.Name, s.err)
	}
	variables = []string{
		variable(s.Name, "URL") + "=" + testdb.URL(s.shared.Config),
		variable(s.Name, "LENT") + "=1",
	}
	if s.shared.local != nil {
		variables = append(variables,
			variable(s.Name, "SOCKET")+"="+s.shared.Socket,
			variable(s.Name, "DIR")+"="+s.shared.local.site.Dir)
	}
	return variables, nil
}

var keptApart atomic.Bool

// KeepApart makes this test binary start its own servers rather than use those of [Spec.Lend].
// A package whose tests change or count something on the whole server calls it from an init function.
func KeepApart() { keptApart.Store(true) }

// address returns the URL of the server that the environment gives this binary, if there is one.
func (s *Spec) address() string {
	if keptApart.Load() && os.Getenv(variable(s.Name, "LENT")) != "" {
		return ""
	}
	return os.Getenv(variable(s.Name, "URL"))
}
