package mysql

import (
	"context"
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

type connector struct {
	cfg            engine.Config
	base           *driver.Config
	connectTimeout time.Duration
	timeZone       string
	routines       routineCache
	notices        sqldb.Notices
	// needsTLS is set once a login has shown that optional TLS must be used.
	needsTLS atomic.Bool

	// A kill may outlast the session that it is for, but not the connector.
	kills     sync.WaitGroup
	lifetime  context.Context
	stopKills context.CancelFunc
}

func newConnector(cfg engine.Config) *connector {
	c := &connector{cfg: cfg, connectTimeout: defaultConnectTimeout}
	c.lifetime, c.stopKills = context.WithCancel(context.Background())
	return c
}

func (c *connector) Target() string {
	target := c.base.Addr
	if c.base.User != "" {
		target = c.base.User + "@" + target
	}
	if c.base.DBName != "" {
		target += "/" + c.base.DBName
	}
	return target
}

func (c *connector) Notices() []string { return c.notices.List() }

func (c *connector) Close() error {
	defer c.stopKills()
	defer time.AfterFunc(stopGrace, c.stopKills).Stop()
	c.kills.Wait()
	return nil
}

func (c *connector) Connect(ctx context.Context) (engine.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, c.connectTimeout)
	defer cancel()
	password, err := c.cfg.SessionPassword(ctx)
	if err != nil {
		return nil, &engine.Error{Code: engine.CodeConnectionFailed, Message: "Getting the password failed: " + err.Error(), Err: err}
	}
	line, err := c.login(ctx, password, c.base.DBName)
	if err != nil {
		return nil, c.loginError(err)
	}
	s := &session{link: line, connector: c, password: password}
	if err := s.bounded(ctx, s.setUp); err != nil {
		s.Close()
		return nil, c.loginError(err)
	}
	return newConn(s), nil
}

// login tries again with TLS if that is optional and the server turns out to need it.
func (c *connector) login(ctx context.Context, password, database string) (*link, error) {
	mode := c.cfg.TLS.Mode
	optional := mode == engine.TLSAllow || mode == engine.TLSPrefer
	if !optional || c.needsTLS.Load() {
		return c.dial(ctx, c.driverConfig(password, database))
	}
	cfg := c.driverConfig(password, database)
	cfg.AllowFallbackToPlaintext, cfg.AllowCleartextPasswords = true, cfg.Net == "unix"
	if mode == engine.TLSAllow {
		cfg.TLS = nil
	}
	line, err := c.dial(ctx, cfg)
	turnedAway := mode == engine.TLSAllow && isServerError(err, errAccessDenied, errInsecureTransport)
	if !turnedAway && !errors.Is(err, driver.ErrCleartextPassword) {
		return line, err
	}
	line, retryErr := c.dial(ctx, c.driverConfig(password, database))
	if errors.Is(retryErr, driver.ErrNoTLS) {
		return nil, err
	}
	c.needsTLS.Store(retryErr == nil)
	return line, retryErr
}

func (c *connector) driverConfig(password, database string) *driver.Config {
	cfg := c.base.Clone()
	cfg.Passwd, cfg.DBName = password, database
	// Cloud tokens, PAM and LDAP need the password as it is, which is safe only where nobody can listen.
	cfg.AllowCleartextPasswords = cfg.TLS != nil || cfg.Net == "unix"
	return cfg
}

func (c *connector) dial(ctx context.Context, cfg *driver.Config) (*link, error) {
	line := &link{severed: make(chan struct{})}
	cfg.DialFunc = func(ctx context.Context, network, address string) (socket net.Conn, err error) {
		line.socket, err = c.cfg.DialContext(ctx, network, address)
		return line.socket, err
	}
	target, err := driver.NewConnector(cfg)
	if err != nil {
		return nil, err
	}
	if line.wire, err = sqldb.Connect(ctx, keeper{target, &line.driverConn}); err != nil {
		return nil, err
	}
	return line, nil
}
