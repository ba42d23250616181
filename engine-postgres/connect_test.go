package postgres_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	postgres "github.com/any-db-mcp/any-db-mcp/engine-postgres"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/postgrestest"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testdb"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testserver"
)

func environment(variables map[string]string) func(string) string {
	return func(name string) string { return variables[name] }
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

// homeWith returns a home folder that holds a client certificate where libpq looks for one.
func homeWith(t *testing.T, pair testserver.KeyPair) string {
	t.Helper()
	home := t.TempDir()
	for name, source := range map[string]string{"postgresql.crt": pair.Cert, "postgresql.key": pair.Key} {
		content, err := os.ReadFile(source)
		must(t, err)
		writeFile(t, filepath.Join(home, ".postgresql", name), string(content))
	}
	return home
}

func TestTLS(t *testing.T) {
	authority, stranger := testserver.NewAuthority(t), testserver.NewAuthority(t)
	server := postgrestest.Private(t, postgrestest.Options{TLS: authority, HBA: `
		hostssl all holder all cert
		hostssl all secure all trust
		hostnossl all plain all trust
		host all postgres all scram-sha-256`})
	db := server.Admin(t)
	db.Exec(t, "CREATE USER holder; CREATE USER secure; CREATE USER plain")
	holder, impostor := authority.Issue(t, "holder"), stranger.Issue(t, "holder")
	home := homeWith(t, holder)
	t.Setenv("HOME", home)
	t.Setenv("PGSSLCERT", holder.Cert)
	t.Setenv("PGSSLKEY", holder.Key)

	for name, c := range map[string]struct {
		user, host, home string
		tls              engine.TLS
		encrypted        bool
		hint             string
	}{
		"default":               {encrypted: true},
		"disable":               {tls: engine.TLS{Mode: engine.TLSDisable}},
		"allow":                 {tls: engine.TLS{Mode: engine.TLSAllow}},
		"allow when made to":    {user: "secure", tls: engine.TLS{Mode: engine.TLSAllow}, encrypted: true},
		"prefer when barred":    {user: "plain"},
		"disable when made to":  {user: "secure", tls: engine.TLS{Mode: engine.TLSDisable}, hint: "DB_SSL_MODE=require"},
		"require":               {tls: engine.TLS{Mode: engine.TLSRequire}, encrypted: true},
		"verify-ca":             {tls: engine.TLS{Mode: engine.TLSVerifyCA, CA: authority.CA}, encrypted: true},
		"verify-full":           {host: "localhost", tls: engine.TLS{Mode: engine.TLSVerifyFull, CA: authority.CA}, encrypted: true},
		"wrong name":            {tls: engine.TLS{Mode: engine.TLSVerifyFull, CA: authority.CA}, hint: "host name check"},
		"wrong authority":       {host: "localhost", tls: engine.TLS{Mode: engine.TLSVerifyFull, CA: stranger.CA}, hint: "authority check"},
		"require, wrong CA":     {tls: engine.TLS{Mode: engine.TLSRequire, CA: stranger.CA}, hint: "authority check"},
		"client certificate":    {user: "holder", tls: engine.TLS{Cert: holder.Cert, Key: holder.Key}, encrypted: true},
		"foreign certificate":   {user: "holder", tls: engine.TLS{Cert: impostor.Cert, Key: impostor.Key}, hint: "DB_SSL_CERT"},
		"operator's files":      {user: "holder", home: home, encrypted: true},
		"no files for a caller": {user: "holder", hint: "DB_SSL_CERT"},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := server.Config
			cfg.TLS = c.tls
			if c.user != "" {
				cfg.User = c.user
			}
			if c.host != "" {
				cfg.Host = c.host
			}
			if c.home != "" {
				cfg.Getenv = environment(map[string]string{"HOME": c.home})
			}
			conn, err := dial(t, cfg)
			if c.hint != "" {
				failsWith(t, err, engine.CodeConnectionFailed, c.hint)
				return
			}
			must(t, err)
			equal(t, "the server's view", query(t, conn, "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"), fmt.Sprint(c.encrypted))
			info, err := conn.Server(t.Context())
			must(t, err)
			equal(t, "reported", strings.HasPrefix(info.TLS, "TLS 1."), c.encrypted)
		})
	}
	cfg := server.Config
	cfg.TLS.Mode, cfg.Options = engine.TLSRequire, []engine.Option{{Key: "channel_binding", Value: "require"}}
	checkCancel(t, db, connect(t, cfg))
}

func TestWaysToTheServer(t *testing.T) {
	t.Parallel()
	server := postgrestest.Private(t, postgrestest.Options{})
	db, base := server.Admin(t), server.Config
	base.TLS = engine.TLS{}
	for name, change := range map[string]func(*engine.Config){
		"socket folder": func(c *engine.Config) { c.Host = server.Socket },
		"socket file":   func(c *engine.Config) { c.Host, c.Port = fmt.Sprintf("%s/.s.PGSQL.%d", server.Socket, c.Port), 0 },
		"second host": func(c *engine.Config) {
			c.Host = filepath.Join(t.TempDir(), "none") + "," + testdb.Address(base)
			c.Options = []engine.Option{{Key: "targetservertype", Value: "preferSecondary"}}
		},
		"tunnel": func(c *engine.Config) {
			c.Host, c.Port = "db.invalid", 1
			c.Dial = func(ctx context.Context, _, address string) (net.Conn, error) {
				if address != "db.invalid:1" {
					return nil, errors.New("asked for " + address)
				}
				return base.DialContext(ctx, "tcp", testdb.Address(base))
			}
		},
		"password function": func(c *engine.Config) {
			c.Password, c.PasswordFunc = "stale", func(context.Context) (string, error) { return base.Password, nil }
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := base
			change(&cfg)
			conn := connect(t, cfg)
			equal(t, "name", query(t, conn, "SHOW application_name"), "'any-db-mcp'")
			checkCancel(t, db, conn)
		})
	}
	for hint, change := range map[string]func(*engine.Config){
		"DB_PASSWORD":        func(c *engine.Config) { c.Password = "wrong" },
		"DB_NAME":            func(c *engine.Config) { c.Database = "nothing" },
		"does not offer TLS": func(c *engine.Config) { c.TLS.Mode = engine.TLSRequire },
	} {
		cfg := base
		change(&cfg)
		_, err := dial(t, cfg)
		failsWith(t, err, engine.CodeConnectionFailed, hint)
	}
}

func TestOnlyAConfiguredTargetUsesTheEnvironment(t *testing.T) {
	db := postgrestest.NewDatabase(t)
	whole, home := db.Config, t.TempDir()
	writeFile(t, filepath.Join(home, ".pgpass"), "*:*:*:"+whole.User+":"+strings.ReplaceAll(whole.Password, ":", `\:`)+"\n")
	services := filepath.Join(t.TempDir(), "services")
	writeFile(t, services, fmt.Sprintf("[shop]\nhost=%s\nport=%d\nuser=%s\npassword=%s\ndbname=%s\n",
		whole.Host, whole.Port, whole.User, whole.Password, whole.Database))
	bare := whole
	bare.Password = ""

	for _, c := range []struct {
		cfg       engine.Config
		variables map[string]string
	}{
		{bare, map[string]string{"HOME": home}},
		{bare, map[string]string{"PGPASSFILE": filepath.Join(home, ".pgpass")}},
		{engine.Config{}, map[string]string{"PGSERVICEFILE": services, "PGSERVICE": "shop"}},
		{engine.Config{}, map[string]string{
			"PGHOST": whole.Host, "PGPORT": fmt.Sprint(whole.Port), "PGUSER": whole.User, "PGPASSWORD": whole.Password, "PGDATABASE": whole.Database,
		}},
	} {
		c.cfg.Getenv = environment(c.variables)
		equal(t, "database", query(t, connect(t, c.cfg), "SELECT current_database()"), "'"+whole.Database+"'")
		for name, value := range c.variables {
			t.Setenv(name, value)
		}
	}

	t.Setenv("PGOPTIONS", "-c work_mem=77MB")
	t.Setenv("PGSSLMODE", "verify-full")
	t.Setenv("PGSSLROOTCERT", filepath.Join(home, "missing"))
	bare.Options = []engine.Option{{Key: "passfile", Value: filepath.Join(home, ".pgpass")}, {Key: "service", Value: "shop"}}
	_, err := dial(t, bare)
	failsWith(t, err, engine.CodeConnectionFailed, "password")
	equal(t, "a setting from the environment", query(t, connect(t, whole), "SELECT current_setting('work_mem') = '77MB'"), "false")
}

func TestOptions(t *testing.T) {
	t.Parallel()
	cfg := postgrestest.NewDatabase(t).Config
	cfg.Options = []engine.Option{
		{Key: "application name", Value: `it's a \ test`}, {Key: "connecttimeout", Value: "20"}, {Key: "pgbouncer", Value: "true"},
		{Key: "options", Value: "-c search_path=a,b -c work_mem=77MB --timezone=Europe/Oslo"},
		{Key: "connection_limit", Value: "5"}, {Key: "sslpassword", Value: "hunter2"}, {Key: "replication", Value: "database"},
	}
	got := query(t, connect(t, cfg), `SELECT current_setting('application_name'), current_setting('search_path'),
		current_setting('TimeZone'), current_setting('work_mem') = '77MB'`)
	equal(t, "settings", got, `'it's a \ test'|'a,b'|'Europe/Oslo'|false`)

	connector, err := postgres.New().Open(cfg)
	must(t, err)
	notices := strings.Join(connector.Notices(), "\n")
	equal(t, "notices", len(connector.Notices()), 4)
	if !strings.Contains(notices, "work_mem") || strings.Contains(notices, "hunter2") {
		t.Errorf("notices: %s", notices)
	}
}

func TestDeclinedTLSCostsNoSecondDial(t *testing.T) {
	cfg := postgrestest.NewDatabase(t).Config
	var dialed []net.Conn
	cfg.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		socket, err := new(net.Dialer).DialContext(ctx, network, address)
		dialed = append(dialed, socket)
		return socket, err
	}
	cfg.TLS = engine.TLS{Mode: engine.TLSPrefer}
	equal(t, "the answer", query(t, connect(t, cfg), "SELECT 1"), "1")
	equal(t, "dials", len(dialed), 1)

	cfg.Database = "absent"
	_, err := dial(t, cfg)
	failsWith(t, err, engine.CodeConnectionFailed, "absent")
	if err := dialed[1].Close(); !errors.Is(err, net.ErrClosed) {
		t.Errorf("a failed login left its socket open: %v", err)
	}
}
