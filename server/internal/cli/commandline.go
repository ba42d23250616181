package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

const programName = "any-db-mcp"

// options are the parts of the command line that are not settings.
type options struct {
	Config  *string
	Demo    bool
	JSON    bool
	Help    bool
	Version bool
}

type commandLine struct {
	options
	command string
	// operands follow the command, without the connection string.
	operands []string
	// flags holds the settings that were given, by the name of their variable.
	flags map[string]string
}

func parseCommandLine(args []string) (*commandLine, error) {
	line := &commandLine{flags: map[string]string{}}
	words, err := line.parseFlags(args)
	if err != nil || line.Help || line.Version {
		return line, err
	}
	return line, line.sortWords(words)
}

// sortWords finds the command, its operands, and the one connection string.
func (line *commandLine) sortWords(words []string) error {
	commands := []string{"serve", "call", "check", "config", "console", "help", "version"}
	if len(words) > 0 && slices.Contains(commands, words[0]) {
		line.command, words = words[0], words[1:]
	}
	line.Help, line.Version = line.command == "help", line.command == "version"
	switch {
	case line.Help, line.Version, len(words) == 0:
		return nil
	case line.command == "call" && isWord(words[0]):
		line.operands, words = words, nil
	case line.command == "call":
		line.operands, words = words[1:], words[:1]
	case line.command == "config":
		line.operands, words = words[:1], words[1:]
	}
	if len(words) == 0 {
		return nil
	}
	if _, err := os.Stat(words[0]); err != nil && isWord(words[0]) {
		return fmt.Errorf("%q is neither a file nor one of the commands call, check, config and console (see --help)",
			words[0])
	}
	if _, flagged := line.flags["DB_URL"]; flagged || len(words) > 1 {
		return errors.New("give one connection string, after the command; put it in quotes if it holds spaces")
	}
	line.flags["DB_URL"] = words[0]
	return nil
}

// isWord reports whether text could name a command, a tool or an argument, and so is no connection string.
func isWord(text string) bool {
	return text != "" && !strings.ContainsAny(text, `./\:=@ `)
}
