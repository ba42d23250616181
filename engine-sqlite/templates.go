package sqlite

import (
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// maxTemplates bounds the statements that are kept compiled. Rows of one table differ in where they have fractions.
const maxTemplates = 32

// templates runs the INSERTs of a dump, which has one for each row, without compiling each: that is half of their cost.
type templates struct {
	compiled map[string]*statement
	// sql, params and text are those of the row in hand.
	sql, text []byte
	params    []engine.Value
}

// insertRow reports false, having done nothing, unless the statement adds one row of plain constants.
func (c *conn) insertRow(spec engine.Statement, sink engine.Sink) (result engine.Result, done bool, err error) {
	t := &c.templates
	if spec.Verb != "INSERT" || len(spec.Params) > 0 || !t.read(spec.SQL) {
		return result, false, nil
	}
	s := t.compiled[string(t.sql)]
	if s == nil {
		spec.SQL, spec.Params = string(t.sql), t.params
		if s, err = c.prepare(spec); err != nil {
			return result, false, nil //nolint:nilerr // The statement as it is written gives the error to report.
		}
		t.keep(s)
	}
	for i, value := range t.params {
		if err := bindValue(s.Stmt, i+1, value); err != nil {
			return result, true, err
		}
	}
	c.db.Authorize = s.guard.authorize
	result, err = s.change(sink)
	c.db.Authorize = nil
	s.Reset()
	return result, true, err
}

func (t *templates) keep(s *statement) {
	if len(t.compiled) == maxTemplates {
		t.forget()
	}
	if t.compiled == nil {
		t.compiled = map[string]*statement{}
	}
	t.compiled[s.spec.SQL] = s
}

// forget is called before any other statement, and at the end of a transaction.
func (t *templates) forget() {
	for _, s := range t.compiled {
		s.Close()
	}
	clear(t.compiled)
}

// read puts a marker in place of each constant. Were the word VALUES inside quotes or a comment,
// the result would not compile, or would have no markers to bind.
func (t *templates) read(sql string) bool {
	head, row, _ := strings.Cut(sql, " VALUES")
	row, opened := strings.CutPrefix(strings.TrimPrefix(row, " "), "(")
	if !opened || !strings.HasSuffix(row, ")") {
		return false
	}
	t.sql = append(append(t.sql[:0], head...), " VALUES("...)
	t.params, t.text = t.params[:0], t.text[:0]
	for {
		rest, ok := t.constant(strings.TrimPrefix(row, " "))
		if !ok || rest != ")" && !strings.HasPrefix(rest, ",") {
			return false
		}
		t.sql = append(t.sql, rest[0])
		if rest == ")" {
			return true
		}
		row = rest[1:]
	}
}

func (t *templates) constant(row string) (rest string, ok bool) {
	if rest, ok := strings.CutPrefix(row, "NULL"); ok {
		t.add("?", engine.Null, len(t.text))
		return rest, true
	}
	if strings.HasPrefix(row, "'") {
		return t.quoted(row)
	}
	const maxDigits = 18
	unsigned := strings.TrimPrefix(row, "-")
	rest = afterDigits(unsigned)
	digits, marker, kind := len(unsigned)-len(rest), "?", engine.Int
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		// SQLite then reads the digits itself, as it would in the statement.
		rest, marker, kind = afterDigits(fraction), "CAST(? AS REAL)", engine.Text
	}
	start := len(t.text)
	t.text = append(t.text, row[:len(row)-len(rest)]...)
	t.add(marker, kind, start)
	return rest, 0 < digits && digits <= maxDigits
}

func afterDigits(text string) string {
	for text != "" && '0' <= text[0] && text[0] <= '9' {
		text = text[1:]
	}
	return text
}

func (t *templates) quoted(row string) (rest string, ok bool) {
	start := len(t.text)
	for {
		part, after, closed := strings.Cut(row[1:], "'")
		if !closed || strings.IndexByte(part, 0) >= 0 {
			return "", false
		}
		t.text = append(t.text, part...)
		if !strings.HasPrefix(after, "'") {
			t.add("?", engine.Text, start)
			return after, true
		}
		t.text, row = append(t.text, '\''), after
	}
}

// add takes the text from start on for a parameter.
func (t *templates) add(marker string, kind engine.ValueKind, start int) {
	t.sql = append(t.sql, marker...)
	t.params = append(t.params, engine.Value{Kind: kind, Bytes: t.text[start:]})
}
