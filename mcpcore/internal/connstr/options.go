package connstr

import (
	"cmp"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// role is what an option means, whichever driver's spelling it has.
type role int

const (
	other role = iota
	user
	password
	host
	source // a host or a file
	socket
	port
	instance
	database
	schema
	tlsMode
	tlsSwitch
	tlsVerify
	caFile
	certFile
	keyFile
	encrypt
	trust
)

// fold drops what differs between spellings of one word: case, spaces, hyphens and underscores.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if r == ' ' || r == '-' || r == '_' {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

func roleOf(key string) role {
	switch fold(key) {
	case "user", "username", "userid", "uid":
		return user
	case "password", "pwd", "passwd":
		return password
	case "host", "hostname", "server", "servername", "address", "addr", "networkaddress":
		return host
	case "datasource", "filename":
		return source
	case "socket", "unixsocket", "socketpath", "localsocket", "unixsock":
		return socket
	case "port", "portnumber":
		return port
	case "instance", "instancename":
		return instance
	case "database", "databasename", "dbname", "db", "initialcatalog", "servicename":
		return database
	case "schema", "currentschema", "searchpath":
		return schema
	case "sslmode":
		return tlsMode
	case "ssl", "tls", "usessl", "requiressl", "sslaccept":
		return tlsSwitch
	case "verifyservercertificate", "sslverifycert", "sslverifyidentity", "sslverify":
		return tlsVerify
	case "sslrootcert", "sslca", "rootcertificate", "cacertificatefile", "serversslcert", "certificate":
		return caFile
	case "sslcert", "sslcertificate":
		return certFile
	case "sslkey":
		return keyFile
	case "encrypt":
		return encrypt
	case "trustservercertificate":
		return trust
	}
	return other
}

// lift moves the common options of cfg into its fields. The last of a repeated option wins.
func lift(cfg *engine.Config, base engine.Config) error {
	options := cfg.Options
	cfg.Options = nil
	security := security{TLS: &cfg.TLS, mayReadFiles: base.Getenv != nil}
	var socketPath string
	for _, option := range options {
		var err error
		keep := false
		switch value := option.Value; roleOf(option.Key) {
		case user:
			cfg.User = value
		case password:
			cfg.Password = value
		case host, source:
			cfg.Host = value
		case socket:
			socketPath = value
		case port:
			keep = strings.Contains(value, ",") // one for each host
			if keep {
				option.Key = "port"
			} else {
				cfg.Port, err = parsePort(value)
			}
		case instance:
			cfg.Instance = value
		case database:
			cfg.Database = value
		case schema:
			// Of a search path only the first is lifted, and the engine decides on the whole.
			cfg.Schema, _, keep = strings.Cut(value, ",")
		case other:
			keep = true
		default:
			keep, err = security.take(&option)
		}
		if err != nil {
			return err
		}
		if keep {
			cfg.Options = append(cfg.Options, option)
		}
	}
	cfg.Host = cmp.Or(socketPath, cfg.Host)
	security.settle(base.TLS.Mode)
	return nil
}
