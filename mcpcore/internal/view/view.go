// Package view holds the pages that a person sees: the view in a chat, and the console. Both draw with the
// modules in the folder web. A host takes a view as one document, so each page is put together on first use.
package view

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"fmt"
	"strings"
	"sync"
)

//go:embed web/*.js web/*.css
var files embed.FS

// A Page is a document that needs nothing else.
type Page struct {
	HTML string
	// Policy is the content security policy, which the document states too.
	Policy string
}

// Chat returns the MCP App.
var Chat = sync.OnceValue(func() Page { return assemble("chat.js", "") })

// Console returns the console.
var Console = sync.OnceValue(func() Page {
	const policy = "; connect-src 'self'; require-trusted-types-for 'script'"
	return assemble("console.js", policy, "console.css")
})

// Locked returns what the console shows without its token.
var Locked = sync.OnceValue(func() Page { return assemble("locked.js", "", "console.css") })

const document = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="%s">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>any-db-mcp</title>
<link rel="icon" href="data:,">
<style>%s</style>
</head>
<body>
<script type="module">%s</script>
</body>
</html>
`

func assemble(entry, morePolicy string, moreSheets ...string) Page {
	sheets := append([]string{"base.css", "table.css", "chart.css", "plan.css", "schema.css"}, moreSheets...)
	var style strings.Builder
	for _, sheet := range sheets {
		style.WriteString(read(sheet))
	}
	script := link(entry)
	policy := "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; " +
		"style-src " + digest(style.String()) + "; script-src " + digest(script) + morePolicy
	return Page{HTML: fmt.Sprintf(document, policy, style.String(), script), Policy: policy}
}

// read returns a file with its line ends as a browser reads them, whatever a checkout has made of them.
func read(name string) string {
	text, err := files.ReadFile("web/" + name)
	if err != nil {
		panic(err) // The names are all in the source.
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
