package explore

import (
	"regexp"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A class is the sort of value that a column declares.
type class int

const (
	classOther class = iota
	classText
	classJSON
	classNumber
	classTime
	classFlag
	// classBytes is short binary data, such as a key. Of classBulk only the NULLs are read.
	classBytes
	classBulk
)

// classes are tried in order on a type's name in lower case.
var classes = []struct {
	names *regexp.Regexp
	class class
}{
	{regexp.MustCompile(`\]$`), classOther},
	{regexp.MustCompile(`^jsonb?\b`), classJSON},
	{regexp.MustCompile(`^(enum|set)\(|^\w*(char|text|clob|string)\d?\b|^(national |varying )?character\b`), classText},
	{regexp.MustCompile(`^(\w+blob|image|long raw|bfile|(sdo_)?geometry|geography|vector)\b`), classBulk},
	{regexp.MustCompile(`^(blob|bytea|(var)?binary|raw|rowversion|hierarchyid)\b`), classBytes},
	{regexp.MustCompile(`^(bool|boolean|bit)\b`), classFlag},
	{regexp.MustCompile(`^(unsigned )?(tiny|small|medium|big ?)?int(eger|\d)?\b`), classNumber},
	{regexp.MustCompile(`^(numeric|decimal|number|(small)?money|year)\b`), classNumber},
	{regexp.MustCompile(`^(real|(binary_)?(float\d?|double))\b`), classNumber},
	{regexp.MustCompile(`^(small)?(date|time)(time|stamp)?(2|offset|tz)?\b`), classTime},
}

func classOf(column *engine.Column) class {
	if len(column.Values) > 0 && !strings.HasSuffix(column.Type, "]") {
		return classText
	}
	name := strings.ToLower(column.Type)
	for _, c := range classes {
		if c.names.MatchString(name) {
			return c.class
		}
	}
	return classOther
}

// typeWord returns the first word of a column's type, in lower case.
func typeWord(column *engine.Column) string {
	name := strings.ToLower(column.Type)
	if end := strings.IndexAny(name, " ("); end >= 0 {
		return name[:end]
	}
	return name
}

// decimalText matches a number that can stand in SQL as it is.
var decimalText = regexp.MustCompile(`^-?\d+(\.\d+)?$`)
