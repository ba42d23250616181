package wire

import (
	"bytes"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// charsets are the encodings of one byte a character, by PostgreSQL's names without their punctuation.
var charsets = map[string]*charmap.Charmap{
	"LATIN1": charmap.ISO8859_1, "LATIN2": charmap.ISO8859_2, "LATIN3": charmap.ISO8859_3, "LATIN4": charmap.ISO8859_4,
	"LATIN5": charmap.ISO8859_9, "LATIN6": charmap.ISO8859_10, "LATIN7": charmap.ISO8859_13,
	"LATIN8": charmap.ISO8859_14, "LATIN9": charmap.ISO8859_15, "LATIN10": charmap.ISO8859_16,
	"ISO88591": charmap.ISO8859_1, "ISO88592": charmap.ISO8859_2, "ISO88595": charmap.ISO8859_5,
	"ISO88596": charmap.ISO8859_6, "ISO88597": charmap.ISO8859_7, "ISO88598": charmap.ISO8859_8,
	"ISO885915": charmap.ISO8859_15, "KOI8R": charmap.KOI8R, "KOI8U": charmap.KOI8U,
	"WIN866": charmap.CodePage866, "WIN874": charmap.Windows874, "WIN1250": charmap.Windows1250,
	"WIN1251": charmap.Windows1251, "WIN1252": charmap.Windows1252, "WIN1253": charmap.Windows1253,
	"WIN1254": charmap.Windows1254, "WIN1255": charmap.Windows1255, "WIN1256": charmap.Windows1256,
	"WIN1257": charmap.Windows1257, "WIN1258": charmap.Windows1258,
}

// Transcode makes the session convert all text between UTF-8 and an encoding, for a server that converts nothing.
// It reports whether it knows the encoding.
func (c *Conn) Transcode(encoding string) bool {
	c.charset = charsets[encoding]
	return c.charset != nil
}

// fromServer leaves text with a byte that the encoding lacks as it is, so that it is shown as bytes.
func (c *Conn) fromServer(text []byte) []byte {
	if c.charset == nil || len(text) == 0 {
		return text
	}
	decoded, err := c.charset.NewDecoder().Bytes(text)
	if err != nil || bytes.ContainsRune(decoded, utf8.RuneError) {
		return text
	}
	return decoded
}

// toServer returns steps with their text in the session's encoding.
func (c *Conn) toServer(steps []Step) ([]Step, error) {
	if c.charset == nil {
		return steps, nil
	}
	var failure error
	encode := func(text []byte) []byte {
		encoded, err := c.charset.NewEncoder().Bytes(text)
		if err != nil {
			failure = engine.Errorf(engine.CodeInvalidArgument,
				"The statement holds a character that the connection's client_encoding, %s, lacks.", c.charset)
		}
		return encoded
	}
	steps = slices.Clone(steps)
	for i := range steps {
		step := &steps[i]
		step.SQL, step.Params = string(encode([]byte(step.SQL))), slices.Clone(step.Params)
		for j, param := range step.Params {
			if !param.Binary && len(param.Bytes) > 0 {
				step.Params[j].Bytes = encode(param.Bytes)
			}
		}
	}
	return steps, failure
}
