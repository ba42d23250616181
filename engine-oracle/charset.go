package oracle

import (
	"database/sql/driver"
	"slices"
	"unicode/utf8"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/converters"
)

// Oracle's numbers for character sets.
const (
	// firstMultibyte starts the sets in which characters differ in width.
	firstMultibyte = 800
	cesu8          = 871 // what Oracle calls UTF8
	al32utf8       = 873
	al16utf16      = 2000
)

// A charset is one of the database's character sets, as the driver converts it.
type charset struct{ converters.IStringConverter }

// isUnicode reports a set that has every character. The zero charset is one.
func (c charset) isUnicode() bool {
	return c.IStringConverter == nil || c.GetLangID() == al32utf8 || c.GetLangID() == al16utf16
}

func isASCII(text []byte) bool {
	return !slices.ContainsFunc(text, func(b byte) bool { return b >= utf8.RuneSelf })
}

// lacks returns the first character of text that would not reach the server as itself.
func (c charset) lacks(text string) (rune, bool) {
	if c.isUnicode() {
		return 0, false
	}
	checked := map[rune]bool{}
	for _, r := range text {
		if checked[r] {
			continue
		}
		// The driver writes such a character for UTF8 as it would for AL32UTF8.
		if c.Decode(c.Encode(string(r))) != string(r) || r > 0xffff && c.GetLangID() == cesu8 {
			return r, true
		}
		checked[r] = true
	}
	return 0, false
}

// shifts reports a set with shift codes, which the driver does not write, and on which its decoder never returns.
func (c charset) shifts() bool { return slices.Contains([]int{833, 835, 842, 853, 864}, c.GetLangID()) }

// decodeCLOB knows that a LOB holds UTF-16 unless its character set has one byte for each character.
func (c *driverConn) decodeCLOB(encoded []byte, column *goora.ParameterInfo) string {
	const nationalForm = 2
	if column.CharsetForm == nationalForm || c.database.GetLangID() >= firstMultibyte || locatorSaysUTF16(column) {
		return converters.NewStringConverter(al16utf16).Decode(encoded)
	}
	return c.database.Decode(encoded)
}

// locatorSaysUTF16 reads the server's own flag, from the one locator of a column that the driver keeps: the latest.
func locatorSaysUTF16(column *goora.ParameterInfo) bool {
	const flagsAt, variableWidth = 6, 0x80
	lob, _ := (*private[driver.Value](column, "oPrimValue")).(goora.Lob)
	locator := *private[[]byte](&lob, "sourceLocator")
	return len(locator) > flagsAt && locator[flagsAt]&variableWidth != 0
}
