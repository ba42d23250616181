package mssql

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql/driver"
	"net"
	"strings"
	"time"

	mssqldb "github.com/microsoft/go-mssqldb"
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// browserTimeout is how long SQL Server Browser has to name an instance's port.
const browserTimeout = 3 * time.Second

// noEncryption is in the driver's error for a server without TLS.
const noEncryption = "server does not support encryption"

func (c *connector) Connect(ctx context.Context) (engine.Conn, error) {
	password, err := c.cfg.SessionPassword(ctx)
	if err != nil {
		return nil, engine.ConnectionError(err)
	}
	session := &conn{connector: c, password: password}
	session.link, err = sqldb.Dial(ctx, &c.cfg, sqldb.Protocol{
		Dial:      func(ctx context.Context, wire *sqldb.Wire) (driver.Conn, error) { return c.open(ctx, wire, session) },
		Translate: translate,
		Converter: converterFor,
	})
	session.password = ""
	if err != nil {
		return nil, err
	}
	if err := session.start(ctx); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

func (c *connector) login(ctx context.Context, wire *sqldb.Wire, session *conn) (driver.Conn, error) {
	params, err := c.driverConfig(session.password)
	if err != nil {
		return nil, err
	}
	// With EncryptionOff the handshake may cover only the login, so it says nothing of the session.
	if params.TLSConfig != nil && params.Encryption != msdsn.EncryptionOff {
		sqldb.NoteTLS(params.TLSConfig, &session.tlsVersion)
	}
	connect := func() (driver.Conn, error) {
		through := mssqldb.NewConnectorConfig(params)
		through.Dialer = dialer{wire, params.Host}
		return through.Connect(ctx)
	}
	opened, err := connect()
	if err != nil && c.cfg.TLS.Mode == engine.TLSPrefer && strings.Contains(err.Error(), noEncryption) {
		params.Encryption = msdsn.EncryptionOff
		opened, err = connect()
	}
	if err != nil {
		return nil, loginError(err)
	}
	return opened, nil
}

// driverConfig fills the driver's struct, because its parser reads the process's environment.
func (c *connector) driverConfig(password string) (msdsn.Config, error) {
	security := c.security()
	tlsConfig, err := security.ClientConfig(cmp.Or(c.options.hostInCertificate, c.cfg.Host))
	if err != nil {
		return msdsn.Config{}, engine.ConnectionError(err)
	}
	return msdsn.Config{
		Host:                      c.cfg.Host,
		Port:                      uint64(c.cfg.Port),
		Instance:                  c.cfg.Instance,
		User:                      c.cfg.User,
		Password:                  password,
		Database:                  c.cfg.Database,
		Encryption:                c.encryption(security.Mode, tlsConfig),
		TLSConfig:                 tlsConfig,
		HostInCertificateProvided: c.options.hostInCertificate != "",
		ReadOnlyIntent:            c.options.readOnlyIntent,
		ServerSPN:                 c.options.serverSPN,
		Workstation:               c.options.workstation,
		AppName:                   cmp.Or(c.options.appName, engine.ApplicationName),
		PacketSize:                c.options.packetSize,
		Protocols:                 []string{"tcp"},
		BrowserMessage:            msdsn.BrowserAllInstances,
		DisableRetry:              true,
	}, nil
}

func (c *connector) encryption(mode engine.TLSMode, tlsConfig *tls.Config) msdsn.Encryption {
	switch {
	case tlsConfig == nil:
		return msdsn.EncryptionDisabled
	case mode == engine.TLSAllow:
		return msdsn.EncryptionOff
	case c.options.strict:
		return msdsn.EncryptionStrict
	default:
		return msdsn.EncryptionRequired
	}
}

// dialer is a [mssqldb.HostDialer], which keeps the driver from resolving names: a tunnel does that itself.
type dialer struct {
	wire *sqldb.Wire
	host string
}

func (d dialer) HostName() string { return d.host }

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	socket, err := d.wire.DialContext(ctx, network, address)
	if err == nil && network == "udp" {
		time.AfterFunc(browserTimeout, func() { socket.Close() })
	}
	return socket, err
}

// loginError adds the remedies that are particular to SQL Server.
func loginError(err error) error {
	if translate(err) != nil {
		return err
	}
	failure := engine.ConnectionError(err)
	switch says := func(text string) bool { return strings.Contains(failure.Message, text) }; {
	case says("no instance matching"):
		failure.Hint = `SQL Server Browser (UDP port 1434) did not name that instance: check its name and that the service runs, or give the port, as host\instance,port.`
	case says(noEncryption):
		failure.Hint = "The server does not offer TLS: give it a certificate, or set DB_ENCRYPT=false."
	case says("negative serial number"):
		failure.Hint = "The server's certificate has a negative serial number: run with GODEBUG=x509negativeserial=1."
	case says("x509:"):
		failure.Hint = strings.TrimSpace(failure.Hint + " For the certificate that SQL Server makes for itself, set DB_TRUST_SERVER_CERTIFICATE=true.")
	}
	return failure
}
