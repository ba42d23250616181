package dialect

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const (
	stringsSetting  = "standard_conforming_strings"
	encodingSetting = "client_encoding"
)

// script describes the files that psql runs.
func script() engine.Script {
	const work = " WORK|TRANSACTION? "
	return engine.Script{
		Commands: []engine.Command{
			{Action: engine.CommandSkip, Starts: `\restrict|\unrestrict|\echo|\qecho|\warn|\timing|\pset|\x|\t|\a|` +
				`\set ON_ERROR_STOP|\unset ON_ERROR_STOP|\set VERBOSITY|\set ECHO|\set QUIET`},
			{Action: engine.CommandStop, Starts: `\q|\quit`},
			{Action: engine.CommandRefuse, Starts: `\`},
		},
		Loads:   engine.NewPhrases("COPY <schema> <name> FROM STDIN; COPY <schema> <name> ( ... ) FROM STDIN"),
		LoadEnd: `\.`,
		Refused: engine.NewRules(engine.Rule{
			Match: "SET LOCAL " + stringsSetting + "|" + encodingSetting + "|NAMES", Instead: "Leave out LOCAL.",
		}),
		Begins:            engine.NewPhrases("BEGIN" + work + "<end>; START TRANSACTION <end>"),
		BeginsWithOptions: engine.NewPhrases("BEGIN; START TRANSACTION"),
		Commits:           engine.NewPhrases("COMMIT|END" + work + "<end>"),
		Rollbacks:         engine.NewPhrases("ROLLBACK|ABORT" + work + "<end>"),
		Savepoints:        engine.NewPhrases("SAVEPOINT"),
		Rewinds:           engine.NewPhrases("ROLLBACK" + work + "TO"),
		Controls:          engine.NewPhrases("RELEASE; SET LOCAL|SESSION? TRANSACTION"),
		Settings: engine.NewPhrases(`SET !CONSTRAINTS; RESET; DEALLOCATE; DISCARD !ALL;
			SELECT <schema> set_config ( <string> , <string> , TRUE|FALSE ) <end>`),
		EarlySettings: engine.NewPhrases("DISCARD ALL"),
		Redirects: engine.NewPhrases("SET LOCAL|SESSION? search_path|SCHEMA|ROLE|AUTHORIZATION; " +
			"SELECT <schema> set_config"),
		NewValues: engine.NewPhrases("ALTER TYPE <schema> <name> ADD VALUE"),
	}
}

// A reading is the settings by which a session reads text.
type reading struct {
	standardStrings bool
	// encoding is empty until a script declares one.
	encoding string
}

// Reading returns [engine.Script.Reading] for a session with these settings.
func Reading(standardStrings bool, encoding string) string {
	name := stringsSetting + " off"
	if standardStrings {
		name = stringsSetting + " on"
	}
	if hidesASCII(encoding) {
		name += ", " + encodingSetting + " " + encoding
	}
	return name
}

// hidesASCII reports an encoding in which a byte such as that of the backslash can be the end of another character.
func hidesASCII(encoding string) bool {
	name := strings.NewReplacer("_", "", "-", "", "windows", "win").Replace(strings.ToLower(encoding))
	return slices.Contains(strings.Fields("sjis shiftjis shiftjis2004 mskanji big5 gbk gb18030 uhc "+
		"johab win932 win936 win949 win950"), name)
}

// follow makes d the dialect of a session that began with first, and now has r.
func (r reading) follow(d engine.Dialect, first reading) *engine.Dialect {
	d.Lexis.Backslashes = !r.standardStrings
	d.Script.Reading = Reading(r.standardStrings, r.encoding)
	d.Script.RawBytes = r.encoding != ""
	d.Script.Foresee = func(tokens []string) (*engine.Dialect, error) {
		next, err := r.after(tokens, first)
		return next.follow(d, first), err
	}
	return &d
}

func (r reading) after(tokens []string, first reading) (reading, error) {
	words := make([]string, 0, len(tokens))
	for _, token := range tokens {
		if word := strings.ToLower(strings.Trim(token, "'")); word != "session" && word != "=" && word != "to" {
			words = append(words, word)
		}
	}
	words = append(words, "", "", "", "", "")
	switch words[0] {
	case "set":
		return r.with(words[1], words[2], first)
	case "reset", "discard":
		if words[1] == "all" {
			return first, nil
		}
		return r.with(words[1], "default", first)
	}
	var err error
	for i := 0; i < len(words) && err == nil; i++ {
		if words[i] == "set_config" {
			r, err = r.with(words[i+2], words[i+4], first)
		}
	}
	return r, err
}

func (r reading) with(name, value string, first reading) (reading, error) {
	switch {
	case name == encodingSetting || name == "names":
		r.encoding = value
		if hidesASCII(value) {
			return r, engine.Errorf(engine.CodeRefused, "Text in the encoding %s cannot be checked.", value).
				WithHint("Save the script as UTF-8, or dump with --encoding=UTF8.")
		}
	case name != stringsSetting:
	case value == "default":
		r.standardStrings = first.standardStrings
	case slices.Contains([]string{"on", "true", "yes", "1"}, value):
		r.standardStrings = true
	case slices.Contains([]string{"off", "false", "no", "0"}, value):
		r.standardStrings = false
	default:
		return r, engine.Errorf(engine.CodeRefused,
			"How later strings are read depends on a value that is not known beforehand.").
			WithHint("Set %s to on or to off.", stringsSetting)
	}
	return r, nil
}
