package mysql

import (
	"cmp"
	"crypto/tls"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	driver "github.com/go-sql-driver/mysql"

	"github.com/any-db-mcp/any-db-mcp/engine-mysql/internal/options"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

const defaultConnectTimeout = 10 * time.Second

// A host is one of the servers that a connection may use.
type host struct {
	network, address string
	tlsMode          engine.TLSMode
	tls              *tls.Config
}

// configure fills the driver's settings field by field, so that no name or password is ever parsed as a DSN.
func (c *connector) configure() (err error) {
	if c.options, err = options.Parse(c.cfg); err != nil {
		return err
	}
	for _, key := range c.options.Skipped {
		c.skipped.Add(key)
	}
	if c.options.ReadOnly {
		c.cfg.Mode = engine.ReadOnly
	}
	if c.options.Latin1 {
		c.notices.Add("With charset=latin1, " +
			"text is read and written as by an application that keeps UTF-8 in latin1 columns.")
	}
	if c.cfg.Schema != "" && c.cfg.Schema != cmp.Or(c.cfg.Database, c.cfg.Schema) {
		c.notices.Add("DB_SCHEMA was skipped: on MySQL and MariaDB the database is the schema.")
	}
	if c.cfg.Password == "" && c.cfg.Getenv != nil {
		c.cfg.Password = c.cfg.Getenv("MYSQL_PWD")
	}
	if err := c.addHosts(); err != nil {
		return err
	}
	c.base = driver.NewConfig()
	c.base.User, c.base.DBName = c.cfg.User, cmp.Or(c.cfg.Database, c.cfg.Schema)
	c.base.Logger = &driver.NopLogger{}
	c.base.ClientFoundRows = true
	c.base.MaxAllowedPacket = 1 << 30 // The protocol's limit; the server applies its own.
	c.base.ConnectionAttributes = "program_name:" + engine.ApplicationName
	c.base.AllowNativePasswords = !c.options.NoNativePasswords
	return c.base.Apply(driver.EnableCompression(c.options.Compress))
}

// addHosts reads one host, or a list in which each may have a port of its own.
func (c *connector) addHosts() error {
	if strings.HasPrefix(c.cfg.Host, "/") || !strings.Contains(c.cfg.Host, ",") {
		return c.addHost(c.cfg.Host, c.cfg.Port)
	}
	for address := range strings.SplitSeq(c.cfg.Host, ",") {
		address = strings.TrimSpace(address)
		name, digits, err := net.SplitHostPort(address)
		if err != nil {
			name, digits = strings.Trim(address, "[]"), strconv.Itoa(c.cfg.Port)
		}
		port, err := strconv.ParseUint(digits, 10, 16)
		if err != nil {
			return engine.Errorf(engine.CodeInvalidArgument,
				"A port in the list of hosts is not a number from 1 to 65535.")
		}
		if err := c.addHost(name, int(port)); err != nil {
			return err
		}
	}
	return nil
}

func (c *connector) addHost(name string, port int) (err error) {
	name = cmp.Or(name, "localhost")
	added := host{network: "tcp", address: net.JoinHostPort(name, strconv.Itoa(cmp.Or(port, defaultPort)))}
	if strings.ContainsRune(name, '/') {
		added, name = host{network: "unix", address: c.socketPath(name)}, "localhost"
	}
	settings := c.cfg.TLS
	switch {
	case settings.Mode != "":
	case settings.CA != "":
		settings.Mode = engine.TLSVerifyCA
	case added.network == "unix" && settings.Cert == "":
		settings.Mode = engine.TLSDisable
	default:
		settings.Mode = engine.TLSPrefer
	}
	added.tlsMode = settings.Mode
	if added.tls, err = settings.ClientConfig(name); err != nil {
		return &engine.Error{Code: engine.CodeInvalidArgument, Message: err.Error(), Err: err}
	}
	if versions := c.options.TLSVersions; added.tls != nil && len(versions) > 0 {
		added.tls.MinVersion, added.tls.MaxVersion = slices.Min(versions), slices.Max(versions)
	}
	c.hosts = append(c.hosts, added)
	return nil
}

// socketPath looks for the socket in a folder, unless that is at the far end of a tunnel.
func (c *connector) socketPath(path string) string {
	if c.cfg.Dial != nil {
		return path
	}
	for _, name := range []string{"mysqld.sock", "mysql.sock"} {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			return filepath.Join(path, name)
		}
	}
	return path
}
