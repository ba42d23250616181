package privacy

import (
	"regexp"
	"sync"
)

// noticeKinds are the sentences to say in place of the notices that fit.
var noticeKinds = sync.OnceValue(func() []failureKind {
	kind := func(pattern, sentence string) failureKind {
		return failureKind{regexp.MustCompile("(?i)" + pattern), sentence}
	}
	return []failureKind{
		kind(`was cut by group_concat`, "A value was cut by GROUP_CONCAT"),
		kind(`was cut by|larger than max_allowed_packet`, "A value was cut at a limit of the server"),
		kind(`division by (0|zero)`, "A number was divided by zero"),
		kind(`data truncated|out of range|too long for`, "A value was cut to fit"),
		kind(`incorrect .* value|invalid .* string`, "A value does not suit its type"),
		kind(`duplicate entry`, "A unique constraint was violated"),
		kind(`foreign key constraint fails`, "A foreign key constraint was violated"),
		kind(`cannot be null|have a default value`, "A column that needs a value was given none"),
		kind(`null value is eliminated|null value eliminated`, "An aggregate left out a null"),
	}
})

// ScrubNotice returns a notice in words that hold no masked value and nothing of a hidden table. It does no I/O.
//
// A function, a trigger or a policy may print whatever it can read, whichever tables the statement names.
// So none of the text is ever kept: only its kind and the names that the catalog knows.
func (g *Guard) ScrubNotice(text string) string {
	for _, kind := range noticeKinds() {
		if kind.fits.MatchString(text) {
			return kind.sentence + g.knownNames(text, g.hiddenNamesFor(text)) + ". The notice's own text is withheld."
		}
	}
	return "A notice is withheld, since it may quote masked or hidden data."
}
