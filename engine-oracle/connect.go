package oracle

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	goora "github.com/sijms/go-ora/v2"
	"github.com/sijms/go-ora/v2/configurations"
	"github.com/sijms/go-ora/v2/network"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// loginConfig is the driver's configuration for one login.
type loginConfig = configurations.ConnectionConfig

// Connect resolves the target anew, so that it follows changes to tnsnames.ora and the wallet.
func (c *connector) Connect(ctx context.Context) (engine.Conn, error) {
	endpoints, err := c.resolve()
	if err != nil {
		return nil, asConnectionFailure(err)
	}
	password, err := c.cfg.SessionPassword(ctx)
	if err != nil {
		return nil, engine.ConnectionError(err)
	}
	for _, endpoint := range endpoints {
		var session *conn
		if session, err = c.connect(ctx, endpoint, password); err == nil {
			return session, nil
		}
		// Trying a wrong password on each server would lock the account.
		if ctx.Err() != nil || isLoginRefusal(err) {
			break
		}
	}
	return nil, err
}

func (c *connector) connect(ctx context.Context, endpoint endpoint, password string) (*conn, error) {
	session := &conn{connector: c}
	config, err := c.driverConfig(endpoint, password, &session.tlsVersion)
	if err != nil {
		return nil, asConnectionFailure(err)
	}
	session.link, err = sqldb.Dial(ctx, &c.cfg, sqldb.Protocol{
		Dial:      func(ctx context.Context, wire *sqldb.Wire) (driver.Conn, error) { return c.open(ctx, wire, config) },
		Translate: translate,
		Converter: converterFor,
	})
	if failure, ok := errors.AsType[*engine.Error](err); ok && endpoint.guessed {
		failure.Hint += " With no host given, the database's name was taken for a service on localhost: for an alias, set TNS_ADMIN to the folder whose tnsnames.ora defines it."
	}
	if err != nil {
		return nil, err
	}
	if err := session.start(ctx); err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

func asConnectionFailure(err error) error {
	if failure, ok := errors.AsType[*engine.Error](err); ok {
		failure.Code = engine.CodeConnectionFailed
		return failure
	}
	return &engine.Error{Code: engine.CodeConnectionFailed, Message: err.Error(), Err: err}
}

func (c *connector) driverConfig(e endpoint, password string, tlsVersion *string) (*loginConfig, error) {
	query := url.Values{
		"connStr": {e.descriptor()},
		"PROGRAM": {engine.ApplicationName},
		// The default, which puts LOBs in the rows, fails with ORA-03120 on some servers.
		"LOB FETCH": {"STREAM"},
		// A fixed size: the driver's own choice may hold thousands of LOBs in memory.
		"PREFETCH_ROWS": {"100"},
		// A DATE has no zone, and in any other one an hour of each year does not exist.
		"SERVER LOCATION": {"UTC"},
	}
	for name, value := range c.options.driver {
		query.Set(name, value)
	}
	if e.secure() || password == "" {
		if wallet := c.walletFor(e); wallet != "" {
			query.Set("WALLET", wallet)
			query.Set("WALLET PASSWORD", c.options.walletPassword)
		}
	}
	// Without either, the driver would log in as the account that this process runs under.
	if password == "" && !query.Has("WALLET") {
		return nil, invalid("Oracle needs a password.").WithHint("Set DB_PASSWORD, or configure a wallet that holds it.")
	}
	// The path only has to satisfy the driver's parser: the descriptor is what it sends.
	dsn := url.URL{Scheme: "oracle", User: url.UserPassword(c.cfg.User, password), Host: ":0", Path: "/" + e.service + e.sid, RawQuery: query.Encode()}
	config, err := configurations.ParseConfig(dsn.String())
	if err != nil {
		return nil, fmt.Errorf("reading the Oracle wallet %s: %w", query.Get("WALLET"), err)
	}
	// This is set for plain TCP too, in case the listener redirects to TCPS.
	if config.TLSConfig, err = c.tlsConfig(e, config.Wallet); err != nil {
		return nil, err
	}
	sqldb.NoteTLS(config.TLSConfig, tlsVersion)
	return config, nil
}

// walletFor returns the wallet that the target names, or else sqlnet.ora's, or one that lies beside that file.
func (c *connector) walletFor(e endpoint) string {
	folder := c.adminFolder()
	if e.wallet != "" || folder == "" {
		return e.wallet
	}
	settings, _ := readNetFile(filepath.Join(folder, "sqlnet.ora")) // An unreadable one names no wallet.
	// A downloaded wallet's sqlnet.ora says "?/network/admin", wherever it was unpacked.
	for _, candidate := range []string{inFolder(folder, walletFolder(settings["WALLET_LOCATION"])), folder} {
		for _, file := range []string{"cwallet.sso", "ewallet.p12"} {
			if _, err := os.Stat(filepath.Join(candidate, file)); err == nil {
				return candidate
			}
		}
	}
	return ""
}

// driverConn can send a break at any time. The driver itself watches a context only until the first rows arrive.
type driverConn struct {
	*goora.Connection
	session *network.Session
}

func (c driverConn) Interrupt() {
	_ = c.session.BreakConnection() // If it is not answered, the socket is closed.
}

func login(ctx context.Context, wire *sqldb.Wire, config *loginConfig) (driver.Conn, error) {
	config.Dialer = wire
	opened, err := goora.NewConnection("", config)
	if err != nil {
		return nil, err
	}
	if err := opened.OpenWithContext(ctx); err != nil {
		return nil, loginError(err)
	}
	// This only turns autocommit off. It stays off, because transactions are ended in SQL.
	if _, err := opened.BeginTx(ctx, driver.TxOptions{}); err != nil {
		return nil, err
	}
	session, err := sessionOf(opened)
	return driverConn{opened, session}, err
}

// sessionOf reaches the one field that the driver does not export.
func sessionOf(opened *goora.Connection) (*network.Session, error) {
	field := reflect.ValueOf(opened).Elem().FieldByName("session")
	if !field.IsValid() || field.Type() != reflect.TypeFor[*network.Session]() {
		return nil, errors.New("this version of go-ora has no session to interrupt")
	}
	return (*network.Session)(field.UnsafePointer()), nil
}

func loginError(err error) error {
	failure := engine.ConnectionError(err)
	if translate(err) != nil || failure.Hint != "" {
		return err
	}
	if strings.Contains(failure.Message, "EOF") || strings.Contains(failure.Message, "reset") {
		failure.Hint = "The server hung up: check that the port is an Oracle listener's, and whether it expects TCP or TCPS (DB_SSL_MODE)."
	}
	return failure
}
