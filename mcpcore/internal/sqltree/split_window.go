package sqltree

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

const (
	// lookahead is how much text must follow a place before anything is decided there.
	lookahead = 512
	// readBytes is the least by which a window grows, and maxWindow the length from which it does not.
	readBytes = 128 << 10
	maxWindow = sqlscan.MaxBytes + 2*lookahead
)

// A window is the part of a script that has been read and not yet passed.
type window struct {
	source io.Reader
	text   string
	// line and column are where text begins, and ended says that it runs to the script's end.
	line, column int
	ended        bool

	plainLineEnds bool
	// lineEnd is what is read as LF. The script's first line decides it.
	lineEnd string
	buffer  []byte
}

func errTooLong() error {
	return invalid("A statement, a comment or a line is longer than %d bytes.", sqlscan.MaxBytes).
		WithHint("Look for a quote or a block that is never closed, or split the statement into several.")
}

// nearEnd reports that more must be read to know what stands at this place.
func (w *window) nearEnd(at int) bool { return !w.ended && len(w.text)-at < lookahead }

func (w *window) advance(n int) {
	passed := w.text[:n]
	w.text = w.text[n:]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		w.line += strings.Count(passed, "\n")
		w.column, passed = 1, passed[last+1:]
	}
	w.column += utf8.RuneCountInString(passed)
}

// grow doubles the text, if the script has that much more.
func (w *window) grow() error {
	if len(w.text) > maxWindow {
		return errTooLong()
	}
	if size := max(readBytes, len(w.text)); size > cap(w.buffer) {
		w.buffer = make([]byte, size)
	}
	n, err := io.ReadFull(w.source, w.buffer)
	w.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if err != nil && !w.ended {
		return err
	}
	if w.lineEnd == "" && bytes.IndexByte(w.buffer[:min(n, lookahead)], 0) >= 0 {
		return invalid("The script is not text.").
			WithHint("Unpack it if it is compressed, dump in the plain format, and save it as UTF-8.")
	}
	w.add(w.buffer[:n])
	return nil
}

func (w *window) add(more []byte) {
	if w.lineEnd == "" {
		w.lineEnd = w.chooseLineEnd(more)
	}
	if w.lineEnd != "\n" {
		if w.lineEnd == "\r\n" && bytes.HasPrefix(more, []byte("\n")) {
			w.text = strings.TrimSuffix(w.text, "\r")
		}
		more = bytes.ReplaceAll(more, []byte(w.lineEnd), []byte("\n"))
	}
	w.text += string(more)
}

func (w *window) chooseLineEnd(start []byte) string {
	feed := bytes.IndexByte(start, '\n')
	switch {
	case feed < 0 && bytes.Contains(start, []byte(";\r")):
		return "\r" // A -- comment would otherwise take all the rest.
	case feed > 0 && start[feed-1] == '\r' && w.plainLineEnds:
		return "\r\n"
	default:
		return "\n"
	}
}

// takeLine passes the rest of the line, with its end. That is empty only at the end of the script.
func (w *window) takeLine() (string, error) {
	for {
		length := strings.IndexByte(w.text, '\n') + 1
		if length == 0 && w.ended {
			length = len(w.text)
		}
		if length > 0 || w.ended {
			line := w.text[:length]
			w.advance(length)
			return line, nil
		}
		if err := w.grow(); err != nil {
			return "", err
		}
	}
}

// rows reads the lines of data that follow a statement. They may be of any length.
type rows struct {
	in *window
	// end is the line after the last, and line that of the statement.
	end  string
	line int

	midLine, done bool
}

func (r *rows) Read(p []byte) (n int, err error) {
	in := r.in
	for n < len(p) && !r.done {
		if in.nearEnd(0) {
			if err := in.grow(); err != nil {
				return n, err
			}
			continue
		}
		if in.text == "" {
			return n, &LineError{r.line,
				invalid("The script ends before the line %s that closes this statement's rows.", r.end).
					WithHint("The file may have been cut short.")}
		}
		if !r.midLine && strings.HasPrefix(in.text, r.end) && strings.TrimSuffix(firstLine(in.text), "\r") == r.end {
			r.done = true
			_, err = in.takeLine()
			return n, err
		}
		part := in.text[:min(len(in.text), len(p)-n)]
		feed := strings.IndexByte(part, '\n')
		r.midLine = feed < 0
		if feed >= 0 {
			part = part[:feed+1]
		}
		n += copy(p[n:], part)
		in.advance(len(part))
	}
	if n == 0 && r.done {
		return 0, io.EOF
	}
	return n, nil
}
