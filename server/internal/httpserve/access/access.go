package access

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// Identity is the sender of a request. No two senders share a name.
type Identity struct {
	settings.Caller
	// Expires is when the credential stops being valid, or zero.
	Expires time.Time
}

// Denial says why a request has no identity.
type Denial struct {
	Status  int
	Message string
	// Cause, if any, is for the operator's log and not for the client.
	Cause error
	// code is the error code of RFC 6750. A request with no credential gets none.
	code string
}

// Checker identifies requests. It is safe for concurrent use.
type Checker struct {
	tokens []hashedToken
	issuer *issuer // nil without OAuth
}

// hashedToken holds a digest, so that a comparison does not even give away the secret's length.
type hashedToken struct {
	digest [sha256.Size]byte
	caller settings.Caller
}

// NewChecker returns the checker of a valid config. It does no I/O.
func NewChecker(config Config) *Checker {
	checker := &Checker{}
	for _, token := range config.allTokens() {
		checker.tokens = append(checker.tokens, hashedToken{
			digest: sha256.Sum256([]byte(token.secret())),
			caller: settings.Caller{Name: token.Name, Mode: token.Mode, Connections: token.Connections},
		})
	}
	if config.OAuth.Issuer != "" {
		checker.issuer = newIssuer(config.OAuth, config.ServerMode)
	}
	return checker
}

// Identify returns who sent r, or why that is unknown.
func (c *Checker) Identify(r *http.Request) (Identity, *Denial) {
	if len(c.tokens) == 0 && c.issuer == nil {
		return Identity{Caller: settings.Caller{Name: "anonymous"}}, nil
	}
	scheme, credential, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	credential = strings.TrimSpace(credential)
	if !strings.EqualFold(scheme, "Bearer") || credential == "" {
		return Identity{}, &Denial{
			Status:  http.StatusUnauthorized,
			Message: "This server needs a token: send the header Authorization: Bearer TOKEN.",
		}
	}
	if caller, found := c.holder(credential); found {
		return Identity{Caller: caller}, nil
	}
	if isJWT := strings.Count(credential, ".") == 2; isJWT && c.issuer != nil {
		return c.issuer.identify(r.Context(), credential)
	}
	return Identity{}, invalidToken("The bearer token is not valid.", nil)
}

// holder compares with every token, so that the time taken does not depend on the secret.
func (c *Checker) holder(secret string) (caller settings.Caller, found bool) {
	digest := sha256.Sum256([]byte(secret))
	for _, token := range c.tokens {
		if subtle.ConstantTimeCompare(digest[:], token.digest[:]) == 1 {
			caller, found = token.caller, true
		}
	}
	return caller, found
}

func invalidToken(message string, cause error) *Denial {
	return &Denial{Status: http.StatusUnauthorized, Message: message, Cause: cause, code: "invalid_token"}
}

// Challenge returns the WWW-Authenticate header for a denial.
// endpoint is the URL of the MCP endpoint, as the request gives it.
func (c *Checker) Challenge(denial *Denial, endpoint string) string {
	challenge := `Bearer realm="any-db-mcp"`
	if denial.code != "" {
		challenge += fmt.Sprintf(", error=%q", denial.code)
	}
	if c.issuer != nil {
		challenge += fmt.Sprintf(", resource_metadata=%q", metadataURL(cmp.Or(c.issuer.Resource, endpoint)))
		challenge += fmt.Sprintf(", scope=%q", strings.Join(c.issuer.usualScopes, " "))
	}
	return challenge
}
