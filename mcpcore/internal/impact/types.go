package impact

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// A columnType is the text of a type, taken apart.
type columnType struct {
	// name is spelt as in [engine.Dialect.Widenings].
	name string
	// arguments are its length, its precision and scale, or its labels.
	arguments []string
}

func parseType(text string, d *engine.Dialect) (parsed columnType, ok bool) {
	tokens, err := sqlscan.Tokenize(text, d)
	var words []string
	inArguments := false
	for _, token := range tokens {
		switch {
		case token.Is("(") && len(words) > 0:
			inArguments = true
			words[len(words)-1] += "()"
			parsed.arguments = append(parsed.arguments, "")
		case token.Is(")"):
			inArguments = false
		case !inArguments:
			words = append(words, strings.ToLower(token.Text))
		case token.Is(","):
			parsed.arguments = append(parsed.arguments, "")
		case token.Kind == sqlscan.Word:
			parsed.arguments[len(parsed.arguments)-1] += " " + strings.ToLower(token.Text)
		default:
			parsed.arguments[len(parsed.arguments)-1] += token.Text
		}
	}
	parsed.name = strings.Join(words, " ")
	return parsed, err == nil && len(words) > 0
}

// keepsValues reports whether the new type surely holds every value of the old one as it is.
func keepsValues(oldText, newText string, d *engine.Dialect) bool {
	oldType, oldOK := parseType(oldText, d)
	newType, newOK := parseType(newText, d)
	if !oldOK || !newOK {
		return false
	}
	widens := func(chain string) bool {
		from := rank(chain, oldType.name)
		return from >= 0 && rank(chain, newType.name) >= from
	}
	if oldType.name != newType.name && !slices.ContainsFunc(d.Widenings, widens) {
		return false
	}
	if oldType.arguments == nil || newType.arguments == nil {
		return true
	}
	if strings.HasSuffix(oldType.arguments[0], "'") {
		// A label is stored by its place, so the old ones must keep theirs.
		return len(newType.arguments) >= len(oldType.arguments) &&
			slices.Equal(oldType.arguments, newType.arguments[:len(oldType.arguments)])
	}
	oldSize, oldOK := sizeOf(oldType.arguments)
	newSize, newOK := sizeOf(newType.arguments)
	if !oldOK || !newOK {
		return slices.Equal(oldType.arguments, newType.arguments)
	}
	// A length with no unit is in the smaller one.
	sameUnit := oldSize.unit == "" || oldSize.unit == newSize.unit || oldSize.unit == "byte"
	return sameUnit && newSize.whole >= oldSize.whole && newSize.scale >= oldSize.scale
}

// rank returns the place of a type in a chain of widenings, or -1.
func rank(chain, name string) int {
	return slices.IndexFunc(strings.Split(chain, "<"), func(link string) bool {
		isName := func(synonym string) bool { return strings.TrimSpace(synonym) == name }
		return slices.ContainsFunc(strings.Split(link, "|"), isName)
	})
}

// A size is a length, or the digits before and after the point.
type size struct {
	whole, scale int
	unit         string
}

func sizeOf(arguments []string) (s size, ok bool) {
	length, unit, _ := strings.Cut(strings.TrimSpace(arguments[0]), " ")
	if length == "max" {
		return size{whole: math.MaxInt}, true
	}
	precision, err := strconv.Atoi(length)
	if err == nil && len(arguments) > 1 {
		s.scale, err = strconv.Atoi(arguments[1])
	}
	return size{precision - s.scale, s.scale, unit}, err == nil
}
