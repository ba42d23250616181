package view

import (
	"fmt"
	"regexp"
	"strings"
)

// link returns a module and all that it imports as one script, in which each module keeps its own scope.
// It knows named imports and exported declarations, and no cycles.
func link(entry string) string {
	l := linker{
		imports: regexp.MustCompile(`(?m)^import (\{[^}]*\}) from "\./([\w.-]+)";$`),
		exports: regexp.MustCompile(`(?m)^export ((?:async function|function|class|const) (\w+))`),
		added:   map[string]bool{},
	}
	l.script.WriteString("const modules = {};\n")
	l.add(entry)
	return l.script.String()
}

type linker struct {
	imports, exports *regexp.Regexp
	added            map[string]bool
	script           strings.Builder
}

func (l *linker) add(name string) {
	if l.added[name] {
		return
	}
	l.added[name] = true
	source := read(name)
	for _, imported := range l.imports.FindAllStringSubmatch(source, -1) {
		l.add(imported[2])
	}
	var names []string
	for _, exported := range l.exports.FindAllStringSubmatch(source, -1) {
		names = append(names, exported[2])
	}
	source = l.imports.ReplaceAllString(source, `const $1 = modules["$2"];`)
	source = l.exports.ReplaceAllString(source, "$1")
	fmt.Fprintf(&l.script, "modules[%q] = (() => {\n%sreturn { %s };\n})();\n", name, source, strings.Join(names, ", "))
}
