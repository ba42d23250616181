package audit

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/internal/sqlscan"
)

// mark stands in the log for a secret.
const mark = "[redacted]"

// The parts of the pattern that finds a secret in text without tokens.
const (
	space = `[\s\p{Z}]`
	// valueStart is what may come between a name and its value, or begin that value.
	valueStart = space + `*(?:[=:("'$%\\‘’“”\x60]|/\*|--|#|[enu]&?'|q')|` + space + `+$`
	// listEnd is the rest of a list of columns.
	listEnd = `[\]\s]*[,)].*?\bVALUES\b`
	// urlUser is a URL up to its password.
	urlUser = `(://[^\s:/']*:)[^\s]*@`
)

// A Redactor takes passwords out of statements. It knows the words of all its engines
// at once, since a statement in the wrong dialect fails but is logged all the same.
type Redactor struct {
	names    []string // in upper case
	clauses  []clause
	keywords engine.Words
	// clues are texts in upper case, of which a statement with a secret holds at least one.
	clues []string
	// beforeSecret matches up to a secret, in whichever of its groups matches.
	beforeSecret *regexp.Regexp
}

// A clause is an [engine.SecretClause] with one phrase.
type clause struct {
	phrase []string // in upper case
	after  engine.Words
}

// NewRedactor returns a redactor for the SQL of these engines.
func NewRedactor(engines []engine.Engine) *Redactor {
	r := &Redactor{names: []string{"PASSWORD"}, keywords: engine.Words{}, clues: []string{"://"}}
	for _, eng := range engines {
		r.learn(eng.Info().Secrets)
	}
	slices.Sort(r.names)
	r.names = slices.Compact(r.names)
	r.clues = append(r.clues, r.names...)
	name := anyOf(r.names)
	patterns := []string{urlUser, `(` + name + `)(?:` + valueStart + `)`, `(` + name + listEnd + `)`}
	for _, c := range r.clauses {
		longest := slices.MaxFunc(c.phrase, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		r.clues = append(r.clues, longest)
		patterns = append(patterns, c.pattern())
	}
	slices.Sort(r.clues)
	r.clues = slices.Compact(r.clues)
	r.beforeSecret = regexp.MustCompile(`(?is)` + strings.Join(patterns, "|"))
	return r
}

func (r *Redactor) learn(secrets engine.Secrets) {
	for _, name := range secrets.Names {
		r.names = append(r.names, strings.ToUpper(name))
	}
	maps.Copy(r.keywords, secrets.Keywords)
	for _, c := range secrets.Clauses {
		for phrase := range strings.SplitSeq(strings.ToUpper(c.Begins), ";") {
			if words := strings.Fields(phrase); len(words) > 0 {
				r.clauses = append(r.clauses, clause{phrase: words, after: c.After})
			}
		}
	}
}

func anyOf(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = regexp.QuoteMeta(word)
	}
	return `(?:` + strings.Join(quoted, "|") + `)`
}

func (c clause) pattern() string {
	words := make([]string, len(c.phrase))
	for i, word := range c.phrase {
		words[i] = regexp.QuoteMeta(word)
	}
	pattern := `\b` + strings.Join(words, space+`+`) + `\b`
	if len(c.after) == 0 {
		return `(` + pattern + `)[^']*'`
	}
	if c.after[c.phrase[len(c.phrase)-1]] {
		return `(` + pattern + `)`
	}
	var leads []string
	for _, lead := range slices.Sorted(maps.Keys(c.after)) {
		if regexp.MustCompile(`^\w+$`).MatchString(lead) {
			leads = append(leads, `\b`+lead+`\b`)
		} else {
			leads = append(leads, regexp.QuoteMeta(lead))
		}
	}
	return `(` + pattern + `.*?(?:` + strings.Join(leads, "|") + `))`
}

// Redact returns sql with a mark in place of each secret. Where there is no dialect to read it by, or the lexer
// refuses it, the end of a secret is not known, and all that follows goes too. Such a statement has not run.
func (r *Redactor) Redact(sql string, dialect *engine.Dialect) string {
	if !r.hasClue(sql) {
		return sql
	}
	if dialect != nil {
		tokens, err := sqlscan.Tokenize(sql, dialect)
		if err == nil {
			return r.redactTokens(sql, tokens)
		}
	}
	redacted, _ := r.cut(sql)
	return redacted
}

func (r *Redactor) hasClue(text string) bool {
	text = strings.ToUpper(text)
	return slices.ContainsFunc(r.clues, func(clue string) bool { return strings.Contains(text, clue) })
}

// cut ends text before its first secret, and reports whether it has one.
func (r *Redactor) cut(text string) (string, bool) {
	if !r.hasClue(text) {
		return text, false
	}
	end := r.secretStart(text)
	if end < 0 {
		return text, false
	}
	// The match that begins first may hold a whole other one, which then ends first.
	for inner := end; inner >= 0; inner = r.secretStart(text[:inner-1]) {
		end = inner
	}
	return text[:end] + " " + mark, true
}

// secretStart returns where the first match leads to a secret, or -1.
func (r *Redactor) secretStart(text string) int {
	groups := r.beforeSecret.FindStringSubmatchIndex(text)
	if groups == nil {
		return -1
	}
	return slices.Max(groups[2:])
}
