package sqlscan

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// An executableComment is one whose content a server runs or skips, depending on its condition.
type executableComment struct {
	condition
	span        // in bytes
	tokens span // its content
}

type condition struct {
	mark    string
	version int
}

const plainCommentHint = "Write its content as plain SQL, without the comment around it."

// comment takes a comment, or the start or the end of an executable one.
func (l *lexer) comment() bool {
	switch c, next := l.text[l.pos], l.at(l.pos+1); {
	case c == '#' && l.HashComments, c == '-' && next == '-' && l.dashesBeginComment():
		l.lineComment()
	case c == '*' && next == '/' && l.inside:
		l.closeExecutable()
	case c == '/' && next == '*':
		if l.inside || !l.openExecutable() {
			l.blockComment()
		}
	default:
		return false
	}
	return true
}

func (l *lexer) dashesBeginComment() bool {
	after := l.pos + 2
	if c := l.at(after); !l.SpacedDashes || c <= ' ' || c == 0x7f {
		return true
	}
	r, size := utf8.DecodeRuneInString(l.text[after:])
	if isPastedSpace(r) {
		l.pasted = append(l.pasted, span{after, after + size})
	}
	return isPastedSpace(r)
}

func (l *lexer) lineComment() {
	end := l.lineEnd(l.pos)
	if l.Strict {
		const breaks = "\r\v\f\u0085\u2028\u2029"
		if at := strings.IndexAny(strings.TrimRight(l.text[l.pos:end], breaks), breaks); at >= 0 {
			l.fail(l.pos+at, "an unusual line break in a -- comment", "End lines with LF or CRLF.")
		}
	}
	l.pos = end
}

func (l *lexer) lineEnd(i int) int {
	for i < len(l.text) && l.text[i] != '\n' && (l.text[i] != '\r' || !l.ReturnEndsComment) {
		i++
	}
	return i
}

func (l *lexer) blockComment() {
	depth := 1
	for i := l.pos + 2; i+1 < len(l.text); i++ {
		switch pair := l.text[i : i+2]; {
		case pair == "/*" && l.NestedComments:
			depth++
			i++
		case pair == "*/" && depth > 1:
			depth--
			i++
		case pair == "*/":
			if l.text[l.pos+2] == '+' && l.dialect.Grammar.Hints != nil {
				l.hints = append(l.hints, span{l.pos + 3, i})
			}
			l.pos = i + 2
			return
		}
	}
	l.unterminated(l.pos, "comment", "*/")
}

func (l *lexer) openExecutable() bool {
	for _, mark := range l.ExecutableComments {
		if strings.HasPrefix(l.text[l.pos+2:], mark) {
			comment := executableComment{condition{mark: mark}, span{start: l.pos}, span{start: len(l.tokens)}}
			l.pos += 2 + len(mark)
			comment.version = l.commentVersion()
			l.executable, l.inside = append(l.executable, comment), true
			return true
		}
	}
	return false
}

// commentVersion takes the version number, or the list of features, that may follow the mark.
func (l *lexer) commentVersion() int {
	const shortest = 5
	if l.at(l.pos) == '[' && !l.Brackets {
		l.pos = l.closerEnd(l.pos, "]", "comment")
		return 0
	}
	end := l.digitsEnd(l.pos)
	switch digits := end - l.pos; {
	case digits < shortest:
		return 0
	case digits > shortest+1, digits > shortest && !isSpace(l.at(end)):
		l.fail(l.pos, "an executable comment whose version servers read differently", plainCommentHint)
	}
	version, _ := strconv.Atoi(l.text[l.pos:end]) // fails only for a length that was just refused
	l.pos = end
	return version
}

// closeExecutable makes sure that a server that skips the comment finds the same end as one that runs it.
func (l *lexer) closeExecutable() {
	comment := &l.executable[len(l.executable)-1]
	content := l.text[comment.start+2 : l.pos+1]
	mayNest := l.CommentsInExecutable && l.runsHere(comment.condition)
	if !mayNest && (strings.Contains(content, "*/") || strings.Contains(content, "/*")) {
		l.fail(comment.start, "an executable comment that holds /* or */", plainCommentHint)
	}
	l.pos += 2
	comment.end, comment.tokens.end, l.inside = l.pos, len(l.tokens), false
}

func (l *lexer) runsHere(c condition) bool {
	return l.RunsComment != nil && l.RunsComment(c.mark, c.version)
}

// reading returns the tokens that a server sees if it runs just the comments for which runs is true.
func (l *lexer) reading(runs func(condition) bool) []Token {
	if len(l.executable) == 0 {
		return l.tokens
	}
	tokens, next := make([]Token, 0, len(l.tokens)), 0
	for _, comment := range l.executable {
		if !runs(comment.condition) {
			tokens, next = append(tokens, l.tokens[next:comment.tokens.start]...), comment.tokens.end
		}
	}
	return append(tokens, l.tokens[next:]...)
}
