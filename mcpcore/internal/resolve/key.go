package resolve

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// ligatures are the letters that collations spell out and Unicode does not.
var ligatures = strings.NewReplacer(
	"ß", "ss", "æ", "ae", "œ", "oe", "þ", "th", "ø", "o", "đ", "d", "ð", "d", "ł", "l", "ı", "i", "ς", "σ")

// keyLetters is how much of a name every server keeps, unless the scanner has already cut it shorter.
const keyLetters = 80

// Key returns the same text for all names that some server takes for one.
// A collation may ignore case, accents, width and trailing spaces. An alias may lose its leading spaces, and its end.
func Key(name string) string {
	name = strings.TrimLeftFunc(name, func(r rune) bool { return r <= ' ' || r == unicode.MaxASCII })
	if len(name) > keyLetters && utf8.RuneCountInString(name) > keyLetters {
		name = string([]rune(name)[:keyLetters])
	}
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = ligatures.Replace(strings.Map(baseLetter, norm.NFKD.String(name)))
	}
	name = strings.ToLower(strings.TrimRight(name, " "))
	if name == "" {
		return "." // so that a name which folds to nothing differs from no name
	}
	return name
}

// mayBeMadeUp reports whether a server may give a column the name of that key by itself, or take it from one:
// the text of a subquery, a number for a name that stands twice or for none, or a truth value.
func mayBeMadeUp(key string) bool {
	numbered := strings.TrimRight(key, "0123456789")
	return strings.HasPrefix(key, "(") || key == "true" || key == "false" ||
		numbered != key && (numbered == "column" || strings.HasSuffix(numbered, ":"))
}

func baseLetter(r rune) rune {
	switch {
	case 'ァ' <= r && r <= 'ヶ':
		return r - 'ァ' + 'ぁ'
	case r < utf8.RuneSelf, r <= 0xFFFF && (unicode.IsLetter(r) || unicode.IsDigit(r)):
		return unicode.ToLower(r)
	default:
		return -1
	}
}
