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

// Key returns the same text for all names that some server takes for one.
// A collation may ignore case, accents, width and trailing spaces.
func Key(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		name = ligatures.Replace(strings.Map(baseLetter, norm.NFKD.String(name)))
	}
	name = strings.ToLower(strings.TrimRight(name, " "))
	if name == "" {
		return "." // so that a name which folds to nothing differs from no name
	}
	return name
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
