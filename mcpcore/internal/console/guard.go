package console

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

// guard refuses what a page of another site could make a browser send.
func guard(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Cache-Control", "no-store")
		header.Set("Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "strict-origin") // The address holds the token.
		header.Set("X-Content-Type-Options", "nosniff")
		switch origin := r.Header.Get("Origin"); {
		case !isLoopback(r.Host):
			http.Error(w, "The console answers only as localhost or 127.0.0.1.", http.StatusForbidden)
		case origin != "" && origin != "http://"+r.Host:
			http.Error(w, "The console takes requests only from its own page.", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isLoopback leaves the port free, as a forwarded one has another number.
func isLoopback(hostHeader string) bool {
	name := (&url.URL{Host: hostHeader}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

func (c *console) isToken(given string) bool {
	got, want := sha256.Sum256([]byte(given)), sha256.Sum256([]byte(c.token))
	return given != "" && subtle.ConstantTimeCompare(got[:], want[:]) == 1
}

// withToken takes the token from a header alone, which no link or form can set. The page escapes it as in a URL.
func (c *console) withToken(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		escaped, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		token, err := url.PathUnescape(escaped)
		if !isBearer || err != nil || !c.isToken(token) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "The console needs its token.", http.StatusUnauthorized)
			return
		}
		next(w, r)
	}
}
