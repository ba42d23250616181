package sqldb

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// An Option is a connection string's option, read so that the spellings of different clients compare equal.
type Option engine.Option

func foldSpelling(text string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(strings.TrimSpace(text)))
}

// Name returns the key without spaces, underscores and hyphens.
func (o Option) Name() string { return foldSpelling(o.Key) }

// Word returns the value as [Option.Name] returns the key, and in lower case.
func (o Option) Word() string { return foldSpelling(o.Value) }

// Is reports whether [Option.Word] is one of words.
func (o Option) Is(words ...string) bool { return slices.Contains(words, o.Word()) }

// Bool reads a switch.
func (o Option) Bool() (bool, error) {
	on := o.Is("true", "yes", "on", "1", "enabled")
	if !on && !o.Is("false", "no", "off", "0", "disabled") {
		return false, o.Invalid("true or false")
	}
	return on, nil
}

// Int reads a whole number that is not negative.
func (o Option) Int() (int, error) {
	number, err := strconv.ParseUint(strings.TrimSpace(o.Value), 10, 31)
	if err != nil {
		return 0, o.Invalid("a whole number")
	}
	return int(number), nil
}

// Invalid is the error for a value that is not as wanted. Like every message about an option, it leaves the value out.
func (o Option) Invalid(wanted string) error {
	return engine.Errorf(engine.CodeInvalidArgument, "The connection option %q must be %s.", o.Key, wanted)
}

// Unsupported is the error for an option that can be neither obeyed nor skipped without harm.
func (o Option) Unsupported(hint string) error {
	const format = "The connection option %q is not supported as it is set, " +
		"and skipping it would change what the string means."
	return engine.Errorf(engine.CodeInvalidArgument, format, o.Key).WithHint("%s", hint)
}

// Skip adds the notice for an option that has no effect.
func (n *Notices) Skip(option Option) {
	n.Add(fmt.Sprintf("Skipped the connection option %q.", option.Key))
}
