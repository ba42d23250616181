package sqltree

import (
	"errors"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// longBatch is the length from which a batch of plain statements is taken in parts.
const longBatch = 256 << 10

// errShort says that the window ends too early to tell where the statement does.
var errShort = errors.New("more text is needed")

// An ending is where the statement at the start of the window ends, and where the text after it begins.
type ending struct {
	end, next int
	tokens    []sqlscan.Token
}

// findEnd starts again whenever the window is too short. That doubles it, so the time stays linear.
func (s *Splitter) findEnd(d *engine.Dialect) (ending, error) {
	for {
		s.cursor.Reset(s.in.text, d)
		search := endSearch{Splitter: s, dialect: d}
		found, err := search.run()
		switch {
		case err == nil && found.end > sqlscan.MaxBytes:
			return ending{}, errTooLong()
		case err == nil || s.in.ended:
			return found, err
		case !errors.Is(err, errShort) && len(s.in.text) > maxWindow && !s.in.nearEnd(s.cursor.Pos()):
			return ending{}, err // Any failure may come from the window's end, until that is far enough.
		}
		if err := s.in.grow(); err != nil {
			return ending{}, err
		}
	}
}

// An endSearch is one try at finding the end of a statement, or of a batch.
type endSearch struct {
	*Splitter
	dialect *engine.Dialect
	// form is known from the first semicolon on.
	form      engine.Form
	formKnown bool
	// tokens counts those so far, and oneLine says that the first begins a statement of one line.
	tokens  int
	oneLine bool
	// intricate is set once a batch has anything that may reach across a semicolon.
	intricate bool
}

func (e *endSearch) run() (ending, error) {
	text := e.in.text
	for {
		at := e.cursor.Pos()
		if e.in.nearEnd(at) {
			return ending{}, errShort
		}
		if at == len(text) || e.endsBefore(at) {
			return e.ending(at, at)
		}
		t, err := e.cursor.Step()
		switch {
		case err != nil:
			return ending{}, err
		case t == nil || e.cursor.InComment():
			continue
		case t.Kind == sqlscan.Symbol && t.Text == `\`:
			return ending{}, e.commandInside(at)
		}
		e.tokens++
		if e.tokens == 1 {
			e.oneLine = t.In(e.dialect.Script.OneLine)
		}
		if end := e.delimiterInside(t); end > 0 {
			e.cursor.Cut(end)
			return e.ending(end, end)
		}
		if e.endsWith(t) {
			found, err := e.ending(at, t.End)
			found.tokens = found.tokens[:len(found.tokens)-1]
			return found, err
		}
	}
}

func (e *endSearch) ending(end, next int) (ending, error) {
	tokens, err := e.cursor.Tokens()
	return ending{end, next, tokens}, err
}

// endsBefore reports whether the delimiter, a separator or a migration tool's mark stands at this place.
func (e *endSearch) endsBefore(at int) bool {
	text := e.in.text
	switch {
	case at == 0 || e.cursor.InComment():
		return false
	case e.delimiter != "" && strings.HasPrefix(text[at:], e.delimiter):
		return true
	case text[at-1] != '\n':
		return false
	case e.oneLine && e.tokens > 1:
		return true
	}
	line := strings.TrimLeft(firstLine(text[at:]), spaces)
	_, separates := separator(line, e.dialect)
	return separates || markOf(line) != noMark
}

// delimiterInside finds a delimiter that the lexer has taken for part of a token, as in END$$.
func (e *endSearch) delimiterInside(t *sqlscan.Token) int {
	if e.delimiter == "" || t.Kind == sqlscan.String || t.Kind == sqlscan.Quoted {
		return 0
	}
	text := e.in.text
	reach := min(t.End+len(e.delimiter)-1, len(text))
	if i := strings.Index(text[t.Start:reach], e.delimiter); i > 0 && !strings.ContainsAny(t.Text, "'\"`") {
		return t.Start + i
	}
	return 0
}

// endsWith reports whether t, the latest token, is a semicolon that ends the statement.
func (e *endSearch) endsWith(t *sqlscan.Token) bool {
	d := e.dialect
	semicolon := t.Kind == sqlscan.Symbol && t.Text == ";"
	if d.Grammar.Continuations != nil {
		e.intricate = e.intricate || t.Kind == sqlscan.Variable || t.Kind == sqlscan.Word && sqlscan.MayHaveBody(*t, d)
		return semicolon && !e.intricate && t.End > longBatch
	}
	if !semicolon {
		return false
	}
	if !e.formKnown {
		tokens, _ := e.cursor.Tokens() // It fails only inside a comment.
		e.form, e.formKnown = formOf(tokens[:len(tokens)-1], d), true
	}
	switch e.form {
	case engine.FormBatch, engine.FormUnit:
		return false
	case engine.FormBlock:
		return e.delimiter == "" && !e.cursor.InBlock()
	default:
		return true
	}
}

// formOf returns the form of a statement that may hold semicolons, and any other form for the rest.
func formOf(tokens []sqlscan.Token, d *engine.Dialect) engine.Form {
	if len(tokens) == 0 || !sqlscan.MayHaveBody(tokens[0], d) {
		return engine.FormPlain
	}
	if rule := sqlscan.Lead(tokens, d.Grammar.Statements, d); rule != nil {
		return rule.Form
	}
	return engine.FormPlain
}

func (e *endSearch) commandInside(at int) error {
	text := e.in.text
	return &LineError{e.in.line + strings.Count(text[:at], "\n"), refuseCommand(firstLine(text[at:]))}
}
