package options

import (
	"slices"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// unobeyed are the options that decide whom a session trusts, where it goes or what it sees, and that cannot be
// obeyed here. The names are folded.
var unobeyed = []struct {
	names, instead string
	// replaced, unless nil, reports that other settings do the option's work.
	replaced func(engine.TLS) bool
}{
	{
		names:    "trustcertificatekeystoreurl truststore sslcapath",
		instead:  "Give the authority's certificate as a PEM file in DB_SSL_CA.",
		replaced: func(tls engine.TLS) bool { return tls.CA != "" },
	},
	{
		names:    "clientcertificatekeystoreurl keystore certificatefile sslidentity",
		instead:  "Give the client's certificate and key as PEM files in DB_SSL_CERT and DB_SSL_KEY.",
		replaced: func(tls engine.TLS) bool { return tls.Cert != "" },
	},
	{
		names:    "serverpubkey serverrsapublickeyfile serverpublickeypath",
		instead:  "Protect the password with TLS: set DB_SSL_MODE=verify-full.",
		replaced: verifiesServer,
	},
	{
		names:   "tlsciphersuites enabledsslciphersuites sslcipher sslcrl sslcrlpath tlssockettype",
		instead: "Remove it, and restrict TLS on the server.",
	},
	{
		names: `restrictedauth disabledauthenticationplugins credentialtype password1 password2 password3 ociconfigfile
			idtokenfile authenticationfidocallbackhandler authenticationwebauthncallbackhandler`,
		instead: "Remove it, and give the password or the token in DB_PASSWORD.",
	},
	{
		names: `socksproxyhost socketfactory localsocketaddress pipe namedpipepath sharedmemory dnssrv
			galeraallowedstate`,
		instead: "Remove it, and give the host and port of the server or of a local proxy.",
	},
	{
		names: `propertiestransform queryinterceptors statementinterceptors connectionlifecycleinterceptors
			customcharsetmapping clobcharacterencoding readdefaultfile readdefaultgroup optionfiles`,
		instead: "Remove it, and write what it would set into the connection string.",
	},
	// The core leaves a port among the options only if it is a list.
	{names: "port portnumber", instead: "Write each port after its host, as in a:3306,b:3307."},
	{names: "maxrows sqlselectlimit", instead: "Remove it, and set MAX_ROWS."},
}

func verifiesServer(tls engine.TLS) bool {
	return tls.Mode == engine.TLSVerifyCA || tls.Mode == engine.TLSVerifyFull
}

// refusal returns an error for an option that may neither be obeyed nor skipped.
func (p *parser) refusal(option engine.Option) error {
	// These values are the drivers' defaults.
	if isOff(option.Value) || option.Value == "" || option.Value == "-1" ||
		strings.HasSuffix(option.Value, ".StandardSocketFactory") {
		return nil
	}
	for _, group := range unobeyed {
		if slices.Contains(strings.Fields(group.names), fold(option.Key)) &&
			(group.replaced == nil || !group.replaced(p.cfg.TLS)) {
			return invalid(option.Key, "is not supported, and is not safe to skip").WithHint("%s", group.instead)
		}
	}
	return nil
}
