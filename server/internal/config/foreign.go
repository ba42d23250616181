package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// productWords are the words that other database MCP servers put in front of a variable's name.
const productWords = `(MCP|DB|DBHUB|DATABASE|SQL|SERVER|` +
	`MYSQL|MARIADB|PG|PGSQL|POSTGRES|POSTGRESQL|SQLITE|MSSQL|SQLSERVER|ORACLE)_`

// A foreignSwitch is a variable by which another database MCP server restricts access.
// People bring such a variable along with the rest of a client's configuration, and rely on it.
type foreignSwitch struct {
	name *regexp.Regexp
	// restricts reads the variable's value.
	restricts func(text string) (bool, error)
	// allows is the highest mode that keeps to the restriction.
	allows engine.Mode
}

func foreignSwitches() []foreignSwitch {
	const (
		allow      = `(DANGEROUSLY_)?(ALLOW|ENABLE)_`
		rows       = `(WRITES?|DML|INSERTS?|UPDATES?|DELETES?)`
		structure  = `(DDL|CREATE|ALTER|DROP|TRUNCATE)`
		operations = `(_OPERATIONS?|_OPS|_QUERY|_QUERIES|_ACCESS)?`
	)
	called := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`^(` + productWords + `)*(` + pattern + `)$`)
	}
	return []foreignSwitch{
		{called(`READ_?ONLY(_MODE)?`), isBoolean(true), engine.ReadOnly},
		{called(`ACCESS_MODE|` + productWords + `MODE`), namesReadOnly, engine.ReadOnly},
		{called(allow + rows + operations), isBoolean(false), engine.ReadOnly},
		{called(allow + structure + operations), isBoolean(false), engine.ReadWrite},
		{called(`SCHEMA_` + rows + `_PERMISSIONS`), deniesSomeSchema, engine.ReadOnly},
		{called(`SCHEMA_` + structure + `_PERMISSIONS`), deniesSomeSchema, engine.ReadWrite},
	}
}

func isBoolean(wanted bool) func(string) (bool, error) {
	return func(text string) (bool, error) {
		var given bool
		err := boolean(&given)(value{text: text})
		return given == wanted, err
	}
}

func namesReadOnly(text string) (bool, error) {
	return slices.Contains([]string{"readonly", "ro", "read", "restricted"}, fold(text)), nil
}

// deniesSomeSchema reads a list such as "test:true,shop:false".
func deniesSomeSchema(text string) (bool, error) {
	return slices.ContainsFunc(strings.Split(text, ","), func(item string) bool {
		_, granted, _ := strings.Cut(item, ":")
		return strings.TrimSpace(item) != "" && strings.TrimSpace(granted) != "true"
	}), nil
}

// mayBeSwitch spares most starts the compiling of the patterns.
func mayBeSwitch(name string) bool {
	return slices.ContainsFunc([]string{"ONLY", "MODE", "ALLOW_", "ENABLE_", "_PERMISSIONS"}, func(part string) bool {
		return name != "PERMISSION_MODE" && strings.Contains(strings.ToUpper(name), part)
	})
}

// obeyForeignSwitches lowers the mode to what the variables of other servers allow. It never raises it.
func (l *loader) obeyForeignSwitches() error {
	var switches []foreignSwitch
	for _, name := range slices.Sorted(maps.Keys(l.env)) {
		text := strings.TrimSpace(l.env[name])
		if text == "" || l.Referenced[name] || !mayBeSwitch(name) {
			continue
		}
		if switches == nil {
			switches = foreignSwitches()
		}
		for _, s := range switches {
			if !s.name.MatchString(strings.ToUpper(name)) {
				continue
			}
			restricts, err := s.restricts(text)
			if err != nil {
				return named(name, err)
			}
			if restricts {
				l.lowerMode(s.allows, name)
			}
		}
	}
	return nil
}

func (l *loader) lowerMode(allowed engine.Mode, variable string) {
	if l.Settings.Policy.WithDefaults().Mode <= allowed {
		return
	}
	l.Settings.Policy.Mode = allowed
	l.Given["PERMISSION_MODE"] = allowed.String()
	l.warn("%s lowers the mode to %s; this server's own setting is PERMISSION_MODE", variable, allowed)
}
