package explore

import (
	"slices"
	"strings"
	"unicode"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/catalog"
)

// nearest returns the values that may be meant: slips and parts, then abbreviations, then those that share a word.
func nearest(wanted string, values []string) []string {
	near := catalog.Nearest(wanted, values, func(value string) string { return value })
	wantedWords := words(wanted)
	for _, related := range []func(a, b []string) bool{abbreviates, shareWord} {
		for _, value := range values {
			if len(near) == nearestValues {
				return near
			}
			valueWords := words(value)
			if (related(wantedWords, valueWords) || related(valueWords, wantedWords)) && !slices.Contains(near, value) {
				near = append(near, value)
			}
		}
	}
	return near
}

func words(text string) []string {
	isMark := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.FieldsFunc(strings.ToLower(text), isMark)
}

// abbreviates reports whether short has about the initials of long, as USA has of United States.
func abbreviates(short, long []string) bool {
	var initials []rune
	for _, word := range long {
		if len(word) > 2 {
			initials = append(initials, []rune(word)[0])
		}
	}
	letters := strings.Join(short, "")
	return len(initials) > 1 && strings.HasPrefix(letters, string(initials)) && len([]rune(letters)) <= len(initials)+1
}

func shareWord(a, b []string) bool {
	return slices.ContainsFunc(a, func(word string) bool { return len(word) > 3 && slices.Contains(b, word) })
}
