// Package latin1 reads and writes text as an application does that sends UTF-8 over a latin1 connection.
//
// The server takes each of such an application's bytes for a character. The same is done here, over a connection
// that stays in utf8mb4: in latin1 the server would find spaces and names in a statement where the gate finds none.
package latin1

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// firstOdd is the first of the bytes that MySQL's latin1 does not map to the code point of the same number.
const firstOdd = 0x80

var odd = []rune("€\u0081‚ƒ„…†‡ˆ‰Š‹Œ\u008dŽ\u008f\u0090‘’“”•–—˜™š›œ\u009džŸ")

// Spread returns a character for each byte of text. It changes no ASCII, and adds none.
func Spread(text string) string {
	var spread strings.Builder
	for _, b := range []byte(text) {
		if i := int(b) - firstOdd; i >= 0 && i < len(odd) {
			spread.WriteRune(odd[i])
		} else {
			spread.WriteRune(rune(b))
		}
	}
	return spread.String()
}

// Gather undoes [Spread]. It reports false, and returns text as it is, if Spread cannot have made it from UTF-8.
func Gather(text string) (string, bool) {
	gathered := make([]byte, 0, len(text))
	for _, r := range text {
		if r < firstOdd || r >= firstOdd+rune(len(odd)) && r <= 0xff {
			gathered = append(gathered, byte(r))
			continue
		}
		i := slices.Index(odd, r)
		if i < 0 {
			return text, false
		}
		gathered = append(gathered, byte(firstOdd+i))
	}
	if !utf8.Valid(gathered) {
		return text, false
	}
	return string(gathered), true
}
