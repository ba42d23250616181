package cli

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"runtime/debug"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/server/internal/config"
)

//go:embed usage.txt
var usage string

func writeHelp(w io.Writer) error {
	var text strings.Builder
	text.WriteString(usage)
	var group config.Group
	for _, s := range config.Settings() {
		if s.Group != group {
			group = s.Group
			fmt.Fprintf(&text, "\n%s:\n", group)
		}
		flag := "--" + s.Flag() + "=" + string(s.Kind)
		switch s.Kind {
		case config.KindSecret:
			flag = "(no flag)"
		case config.KindBool:
			flag = "--" + s.Flag() + "[=false]"
		}
		fmt.Fprintf(&text, "  %-39s %s\n      %s", flag, s.Variable, s.Help)
		if s.Default != "" {
			fmt.Fprintf(&text, " Default: %s.", s.Default)
		}
		text.WriteByte('\n')
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// version is the one set at link time, or else that which go install recorded.
func (p *Program) version() string {
	if p.Version == "" {
		if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
			p.Version = info.Main.Version
		}
	}
	return cmp.Or(p.Version, "dev")
}

func (p *Program) writeVersion() error {
	var names []string
	for _, e := range p.Engines {
		if _, missing := e.(absentEngine); !missing {
			names = append(names, e.Info().Name)
		}
	}
	_, err := fmt.Fprintf(p.Stdout, "%s %s\nengines: %s\n", programName, p.version(), strings.Join(names, ", "))
	return err
}
