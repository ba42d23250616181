package access

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/settings"
)

// issuer checks the access tokens of one authorization server.
type issuer struct {
	OAuth
	keys *keyCache
	// usualScopes are those that a client is told to ask for.
	usualScopes []string
}

func newIssuer(config OAuth, serverMode engine.Mode) *issuer {
	config.Audience = cmp.Or(config.Audience, config.Resource)
	if len(config.Scopes) == 0 {
		config.Scopes = map[string]engine.Mode{
			"db:readonly": engine.ReadOnly, "db:readwrite": engine.ReadWrite, "db:full": engine.Full,
		}
	}
	return &issuer{OAuth: config, keys: newKeyCache(config.Issuer), usualScopes: usualScopes(config.Scopes, serverMode)}
}

// usualScopes returns the scopes for reading and, if the server allows it, for changing rows.
// A higher one is among them only when no lower one is defined.
func usualScopes(scopes map[string]engine.Mode, serverMode engine.Mode) []string {
	highest := min(cmp.Or(serverMode, engine.ReadWrite), engine.ReadWrite)
	highest = max(highest, slices.Min(slices.Collect(maps.Values(scopes))))
	return slices.DeleteFunc(slices.Sorted(maps.Keys(scopes)), func(scope string) bool {
		return scopes[scope] > highest
	})
}

func (i *issuer) identify(ctx context.Context, jwt string) (Identity, *Denial) {
	token, denial := i.verify(ctx, jwt)
	if denial != nil {
		return Identity{}, denial
	}
	var claims struct {
		Scope scopeList `json:"scope"`
		Scp   scopeList `json:"scp"` // Microsoft Entra ID and Okta
	}
	if err := token.Claims(&claims); err != nil || token.Subject == "" {
		return Identity{}, invalidToken("The access token needs a sub claim, and its scopes as text.", err)
	}
	var mode engine.Mode
	for _, scope := range slices.Concat(claims.Scope, claims.Scp) {
		mode = max(mode, i.Scopes[scope])
	}
	if mode == 0 {
		scopes := strings.Join(slices.Sorted(maps.Keys(i.Scopes)), ", ")
		return Identity{}, &Denial{
			Status:  http.StatusForbidden,
			Message: fmt.Sprintf("The access token needs one of these scopes: %s.", scopes),
			code:    "insufficient_scope",
		}
	}
	// A token's name cannot hold a colon, so no subject can pass for a named token.
	caller := settings.Caller{Name: "oauth:" + token.Subject, Mode: mode, Connections: i.Connections}
	return Identity{Caller: caller, Expires: token.Expiry}, nil
}

func (i *issuer) verify(ctx context.Context, jwt string) (*oidc.IDToken, *Denial) {
	check := &signatureCheck{keys: i.keys}
	token, err := oidc.NewVerifier(i.Issuer, check, &oidc.Config{
		ClientID: i.Audience,
		SupportedSigningAlgs: []string{
			oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512,
			oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA,
		},
	}).Verify(ctx, jwt)
	_, expired := errors.AsType[*oidc.TokenExpiredError](err)
	switch {
	case err == nil:
		return token, nil
	case errors.Is(check.err, errNoKeys):
		// A 401 would make the client throw away a token that may be good.
		return nil, &Denial{
			Status:  http.StatusServiceUnavailable,
			Message: "The token cannot be checked, because the OAuth issuer does not answer. Try again shortly.",
			Cause:   check.err,
		}
	case expired:
		return nil, invalidToken("The access token has expired.", nil)
	default:
		return nil, invalidToken("The access token is not valid here: check its issuer, audience and signature.", err)
	}
}

// signatureCheck keeps the error of one check, which the verifier would flatten to text.
type signatureCheck struct {
	keys *keyCache
	err  error
}

func (s *signatureCheck) VerifySignature(ctx context.Context, jwt string) (payload []byte, err error) {
	payload, s.err = s.keys.verifySignature(ctx, jwt)
	return payload, s.err
}

// scopeList reads a claim that is either a list or one string of words.
type scopeList []string

func (s *scopeList) UnmarshalJSON(data []byte) error {
	var words string
	if json.Unmarshal(data, &words) == nil {
		*s = strings.Fields(words)
		return nil
	}
	return json.Unmarshal(data, (*[]string)(s))
}
