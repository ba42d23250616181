package tools

import (
	"context"
	"fmt"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/imports"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/script"
)

// How much of a script the audit log takes. What only adds rows gives way first, so that it cannot crowd out the rest.
const (
	loggedInsertBytes = 256 << 10
	loggedBytes       = script.KeptBytes
)

// A scriptLog is what the audit log gets of a script.
type scriptLog struct {
	texts          []string
	bytes, omitted int
}

func (l *scriptLog) add(step *script.Step) {
	limit := loggedBytes
	if step.Verb == "INSERT" {
		limit = loggedInsertBytes
	}
	switch {
	case step.Text == "":
	case l.bytes+len(step.Text) > limit:
		l.omitted++
	default:
		l.bytes += len(step.Text)
		l.texts = append(l.texts, strings.Clone(step.Text))
	}
}

// statements begins with a comment that names a file, and says what is left out.
func (l *scriptLog) statements(ctx context.Context, file *imports.File) []string {
	if file.Name == "" && l.omitted == 0 {
		return l.texts
	}
	head := "-- a script"
	if file.Name != "" {
		head = fmt.Sprintf("-- the file %q", file.Name)
	}
	if digest, err := file.SHA256(ctx); err == nil {
		head += " with SHA-256 " + digest
	}
	if l.omitted > 0 {
		head += fmt.Sprintf(", of which %d statements are not logged", l.omitted)
	}
	return append([]string{head}, l.texts...)
}
