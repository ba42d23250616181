package mssql

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"net"
	"slices"
	"testing"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/enginetest/testserver"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb/scripted"
)

// These tests run the real driver against loopback listeners.

func TestUnreachableServer(t *testing.T) {
	scripted.CheckUnreachable(t, New(), engine.Config{User: "app", Password: "s3cret"})
}

func connect(t *testing.T, cfg engine.Config) (*conn, error) {
	t.Helper()
	session, err := open(t, cfg).Connect(t.Context())
	if err != nil {
		return nil, err
	}
	t.Cleanup(func() { session.Close() })
	return session.(*conn), nil
}

func TestTLS(t *testing.T) {
	authority := testserver.NewAuthority(t)
	certificate, err := tls.LoadX509KeyPair(authority.Server.Cert, authority.Server.Key)
	must(t, err)
	for name, c := range map[string]struct {
		offered          *tls.Certificate
		tls              engine.TLS
		options          []engine.Option
		version, refusal string
	}{
		"default, unknown CA": {offered: &certificate, refusal: "DB_TRUST_SERVER_CERTIFICATE=true"},
		"trusted":             {offered: &certificate, tls: engine.TLS{TrustServerCertificate: new(true)}, version: "TLS 1.2"},
		"wrong name":          {offered: &certificate, tls: engine.TLS{CA: authority.CA}, refusal: "host name check"},
		"verify-ca":           {offered: &certificate, tls: engine.TLS{CA: authority.CA, Mode: engine.TLSVerifyCA}, version: "TLS 1.2"},
		"right name":          {offered: &certificate, tls: engine.TLS{CA: authority.CA}, options: option("hostnameincertificate", "localhost"), version: "TLS 1.2"},
		"default, no TLS":     {refusal: "DB_ENCRYPT=false"},
		"encrypt off":         {tls: engine.TLS{Encrypt: new(false)}},
		"prefer, no TLS":      {tls: engine.TLS{Mode: engine.TLSPrefer}},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := listener{certificate: c.offered}.start(t)
			cfg.TLS, cfg.Options = c.tls, c.options
			session, err := connect(t, cfg)
			if c.refusal != "" {
				scripted.Failure(t, err, engine.CodeConnectionFailed, c.refusal)
			} else if must(t, err); session.tlsVersion != c.version {
				t.Errorf("the session has %q", session.tlsVersion)
			}
		})
	}
}

func TestCertificateWithANegativeSerialNumber(t *testing.T) {
	pair := testserver.NewAuthority(t).Server
	certificate, err := tls.LoadX509KeyPair(pair.Cert, pair.Key)
	must(t, err)
	// The serial number follows the version. Changing it spoils the signature, which a trusting client ignores.
	der, version := certificate.Certificate[0], []byte{0xa0, 3, 2, 1, 2}
	der[bytes.Index(der, version)+len(version)+2] = 0x80
	cfg := listener{certificate: &certificate}.start(t)
	cfg.TLS.TrustServerCertificate = new(true)

	t.Setenv("GODEBUG", "x509negativeserial=0")
	_, err = connect(t, cfg)
	scripted.Failure(t, err, engine.CodeConnectionFailed, "GODEBUG=x509negativeserial=1")
	t.Setenv("GODEBUG", "x509negativeserial=1")
	_, err = connect(t, cfg)
	must(t, err)
}

func TestDriverConfirmsACancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cfg := listener{waiting: cancel}.start(t)
	cfg.TLS.Mode = engine.TLSDisable
	session, err := connect(t, cfg)
	must(t, err)
	params := []engine.Value{{Kind: engine.Float, Bytes: []byte("1.5")}, {}, {Kind: engine.Binary}, engine.TextValue("")}
	args, err := executeArgs("WAITFOR DELAY '1:00'", params)
	must(t, err)
	// The listener stays silent until it gets an attention, so only the confirmation ends this with the link alive.
	if err := session.link.Query(ctx, execute, args, sqldb.To(nil)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	must(t, session.Ping(t.Context()))
}

func TestInstanceIsLookedUpOnlyWithoutAPort(t *testing.T) {
	for port, want := range map[int][]string{
		1444: {"tcp db.example:1444"},
		0:    {"udp db.example:1434", "tcp db.example:50123"},
	} {
		opened := open(t, engine.Config{Host: "db.example", Instance: "dev2", Port: port, User: "app"})
		var dialed []string
		opened.cfg.Dial = func(_ context.Context, network, address string) (net.Conn, error) {
			if dialed = append(dialed, network+" "+address); network == "tcp" {
				return nil, errors.New("refused")
			}
			client, browser := net.Pipe()
			go func() {
				defer browser.Close()
				_, _ = browser.Read(make([]byte, 1))
				_, _ = browser.Write([]byte("\x05\x00\x00ServerName;DB;InstanceName;DEV2;tcp;50123;;"))
			}()
			return client, nil
		}
		_, err := opened.Connect(t.Context())
		if scripted.Failure(t, err, engine.CodeConnectionFailed, "refused"); !slices.Equal(dialed, want) {
			t.Errorf("dialed %q, want %q", dialed, want)
		}
	}
}
