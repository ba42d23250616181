package cli

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// A clientFile is the part of a client's JSON settings that names the server.
type clientFile struct {
	Inputs     []secretPrompt           `json:"inputs,omitempty"`
	Servers    map[string]launchCommand `json:"servers,omitempty"`
	MCPServers map[string]launchCommand `json:"mcpServers,omitempty"`
}

// A secretPrompt makes VS Code ask for a value and keep it in its own store.
type secretPrompt struct {
	Type        string `json:"type"`
	ID          string `json:"id"`
	Description string `json:"description"`
	Password    bool   `json:"password"`
}

func (f clientFile) text() (string, error) {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(f)
	return text.String(), err
}

func desktopSnippet(start launchCommand) (string, error) {
	return clientFile{MCPServers: map[string]launchCommand{serverName: start}}.text()
}

func cursorSnippet(start launchCommand) (string, error) {
	start.Type = "stdio"
	for _, name := range start.secrets() {
		start.Env[name] = "${env:" + name + "}"
	}
	return desktopSnippet(start)
}

// geminiSnippet names the inherited variables too, since Gemini CLI withholds those that sound like credentials.
func geminiSnippet(start launchCommand) (string, error) {
	for _, name := range slices.Concat(start.secrets(), start.Inherited) {
		start.Env[name] = "${" + name + "}"
	}
	return desktopSnippet(start)
}

func vscodeSnippet(start launchCommand) (string, error) {
	start.Type = "stdio"
	var inputs []secretPrompt
	for _, name := range start.secrets() {
		id := serverName + "-" + name
		start.Env[name] = "${input:" + id + "}"
		description := fmt.Sprintf("%s for %s", name, programName)
		inputs = append(inputs, secretPrompt{Type: "promptString", ID: id, Description: description, Password: true})
	}
	return clientFile{Inputs: inputs, Servers: map[string]launchCommand{serverName: start}}.text()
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
