package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/any-db-mcp/any-db-mcp/server/internal/config"
)

const (
	serverName = "any-db"
	// blank stands where the user must write a secret.
	blank = "<fill in>"
)

// launchCommand is how a client starts the server.
type launchCommand struct {
	Type    string            `json:"type,omitempty" toml:"-"`
	Command string            `json:"command"        toml:"command"`
	Args    []string          `json:"args"           toml:"args"`
	Env     map[string]string `json:"env,omitempty"  toml:"env,omitempty"`
}

type client struct {
	name, where string
	snippet     func(launchCommand) (string, error)
}

func clients() []client {
	return []client{
		{"claude-code", "Run this command:", claudeCommand},
		{"claude-desktop", "Merge this into claude_desktop_config.json (Settings, Developer, Edit Config), then restart the app:", jsonSnippet("mcpServers", "")},
		{"cursor", "Merge this into ~/.cursor/mcp.json, or a project's .cursor/mcp.json:", jsonSnippet("mcpServers", "stdio")},
		{"vscode", "Merge this into the workspace's .vscode/mcp.json:", jsonSnippet("servers", "stdio")},
		{"codex", "Add this to ~/.codex/config.toml:", codexSnippet},
	}
}

// printClientConfig prints a snippet that starts this binary with the settings now in force.
// Only the snippet goes to stdout, so that it can be redirected.
func (p *Program) printClientConfig(line *commandLine) error {
	var names []string
	for _, c := range clients() {
		if len(line.operands) == 1 && strings.EqualFold(line.operands[0], c.name) {
			return p.printSnippet(c, line)
		}
		names = append(names, c.name)
	}
	return usagef("config needs a client: the choices are %s", strings.Join(names, ", "))
}

func (p *Program) printSnippet(c client, line *commandLine) error {
	cfg, err := p.load(line)
	if err != nil {
		return err
	}
	start, err := launchFor(line, cfg)
	if err != nil {
		return err
	}
	snippet, err := c.snippet(start)
	if err != nil {
		return err
	}
	fmt.Fprintln(p.Stderr, c.where)
	if _, err := fmt.Fprint(p.Stdout, snippet); err != nil {
		return err
	}
	if strings.Contains(snippet, blank) {
		fmt.Fprintf(p.Stderr, "Secrets are never printed: replace each %s yourself.\n", blank)
	}
	if strings.Contains(start.Command, "go-build") {
		fmt.Fprintln(p.Stderr, "This binary is a temporary one of go run. Install it with go install, and run this again.")
	}
	return nil
}

func launchFor(line *commandLine, cfg *config.Config) (start launchCommand, err error) {
	start = launchCommand{Args: []string{}, Env: map[string]string{}}
	if start.Command, err = os.Executable(); err != nil {
		return start, fmt.Errorf("finding this program's path: %w", err)
	}
	if line.Demo {
		start.Args = append(start.Args, "--demo")
	}
	if line.Config != nil {
		start.Args = append(start.Args, "--config", absolute(*line.Config))
	}
	if cfg.ServeHTTP {
		start.Args = append(start.Args, "--mcp-transport=stdio")
	}
	for _, s := range config.Settings() {
		text, given := cfg.Given[s.Variable]
		switch {
		case !given, s.Group == config.GroupHTTP, s.Variable == "MCP_TRANSPORT", line.Demo && s.Group == config.GroupDatabase:
		case s.Kind == config.KindSecret:
			start.Env[s.Variable] = blank
		case s.Kind == config.KindURL:
			addURL(start.Env, text)
		case s.Kind == config.KindFile, s.Kind == config.KindDir:
			start.Env[s.Variable] = absolute(text)
		default:
			start.Env[s.Variable] = text
		}
	}
	for name := range cfg.Referenced {
		start.Env[name] = blank
	}
	return start, nil
}

// absolute pins a path down, since a client starts the server in a folder of its own choice.
func absolute(path string) string {
	full, err := filepath.Abs(path)
	if err != nil || path == "" || strings.ContainsAny(path[:1], "~:") {
		return path
	}
	return full
}

// addURL sets DB_URL without its password. Where that cannot be cut out for certain, none of it is printed.
func addURL(env map[string]string, text string) {
	file := regexp.MustCompile(`(?i)^(?:(?:jdbc:)?sqlite3?:|file:)(?://)?`).ReplaceAllString(text, "")
	if _, err := os.Stat(file); err == nil || !strings.ContainsAny(file, ":=@") {
		env["DB_URL"] = absolute(file)
		return
	}
	url := regexp.MustCompile(`(?s)^([\w+.:-]+://[^:/]*?)(:.*)?(@[^@]*)$`).FindStringSubmatch(text)
	switch {
	case regexp.MustCompile(`(?i)(pass|pwd|secret|token)[^=&;/@]*=`).MatchString(text),
		url == nil && regexp.MustCompile(`@|://[^/\[;?]*:\d*[^\d/;?]`).MatchString(text), url != nil && strings.Contains(url[2], "="):
		env["DB_URL"] = blank
	case url != nil && url[2] != "":
		env["DB_URL"], env["DB_PASSWORD"] = url[1]+url[3], blank
	default:
		env["DB_URL"] = text
	}
}

func jsonSnippet(section, transport string) func(launchCommand) (string, error) {
	return func(start launchCommand) (string, error) {
		start.Type = transport
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		err := encoder.Encode(map[string]map[string]launchCommand{section: {serverName: start}})
		return text.String(), err
	}
}

func codexSnippet(start launchCommand) (string, error) {
	text, err := toml.Marshal(map[string]map[string]launchCommand{"mcp_servers": {serverName: start}})
	// The user's file may have this header already, and TOML forbids a second.
	return strings.TrimPrefix(string(text), "[mcp_servers]\n"), err
}

func claudeCommand(start launchCommand) (string, error) {
	words := []string{"claude", "mcp", "add"}
	for _, name := range slices.Sorted(maps.Keys(start.Env)) {
		words = append(words, "--env", name+"="+start.Env[name])
	}
	// --env takes any number of values, so another option must come between it and the name.
	words = slices.Concat(words, []string{"--transport", "stdio", serverName, "--", start.Command}, start.Args)
	plain := regexp.MustCompile(`^[\w@+=:./-]+$`)
	quote := `'\''`
	if runtime.GOOS == "windows" {
		quote = "''" // PowerShell
	}
	for i, word := range words {
		if !plain.MatchString(word) {
			words[i] = "'" + strings.ReplaceAll(word, "'", quote) + "'"
		}
	}
	return strings.Join(words, " ") + "\n", nil
}
