package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxArgumentBytes is the most text that an argument takes from a file.
const maxArgumentBytes = 16 << 20

// expandFiles replaces each value of the form @path with the text of that file, and @- with standard input.
// A value such as @name, which is no file and does not look like one, stays as it is. So does any after \@.
func expandFiles(words []string, stdin io.Reader) ([]string, error) {
	expanded := make([]string, len(words))
	for i, word := range words {
		expanded[i] = word
		key, value, _ := strings.Cut(word, "=")
		if strings.HasPrefix(value, `\@`) {
			expanded[i] = key + "=" + value[1:]
		}
		path, ok := strings.CutPrefix(value, "@")
		if !ok {
			continue
		}
		text, err := readArgument(path, stdin)
		switch {
		case err == nil:
			expanded[i] = key + "=" + text
		case !errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("the argument %s: %w", key, err)
		case strings.ContainsAny(path, `./\`):
			return nil, fmt.Errorf(`the argument %s: %w; for text that begins with @, write \@`, key, err)
		}
	}
	return expanded, nil
}

func readArgument(path string, stdin io.Reader) (string, error) {
	source := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", err
		}
		defer file.Close()
		source = file
	}
	const instead = "set IMPORT_DIR and pass its name as file"
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(source, unicode.BOMOverride(transform.Nop)),
		maxArgumentBytes+1))
	switch {
	case err != nil:
		return "", err
	case len(text) > maxArgumentBytes:
		return "", fmt.Errorf("%s has more than %d bytes; %s", path, maxArgumentBytes, instead)
	case !utf8.Valid(text):
		return "", fmt.Errorf("%s is not UTF-8; save it as that or, if it is a dump with binary data, %s", path,
			instead)
	default:
		return string(text), nil
	}
}
