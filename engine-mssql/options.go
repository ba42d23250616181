package mssql

import (
	"crypto/tls"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// options are what is taken from the rest of a connection string, as ADO.NET, ODBC, JDBC and go-mssqldb write it.
type options struct {
	appName, workstation string
	packetSize           uint16
	connectTimeout       time.Duration
	multiSubnet          bool
	partner              server

	strict, channelBinding bool
	hostInCertificate      string
	// pinnedCertificate is the file that holds the only certificate to accept.
	pinnedCertificate string
	leastTLS          uint16

	// readOnlyIntent also asks for a readable replica.
	readOnly, readOnlyIntent bool
	lockTimeout              time.Duration
	// settings are SET statements for each call.
	settings string

	login loginOptions
}

// take obeys an option, or refuses one that can be neither obeyed nor skipped. It skips the rest with a notice.
func (c *connector) take(option sqldb.Option) error {
	for _, take := range []func(sqldb.Option) (bool, error){
		c.options.takeNetwork, c.options.takeTLS, c.options.takeSession, c.options.login.take, refuseOption,
	} {
		if taken, err := take(option); taken {
			return err
		}
	}
	c.notices.Skip(option)
	return nil
}

func (o *options) takeNetwork(option sqldb.Option) (taken bool, err error) {
	var number int
	switch option.Name() {
	case "applicationname", "appname", "app":
		o.appName = option.Value
	case "workstationid", "wsid":
		o.workstation = option.Value
	case "packetsize":
		number, err = option.Int()
		if err != nil || number < 512 || number > 32767 {
			return true, invalid("Packet Size must be a number from 512 to 32767.")
		}
		o.packetSize = uint16(number)
	case "connectiontimeout", "connecttimeout", "timeout", "logintimeout", "dialtimeout":
		number, err = option.Int()
		o.connectTimeout = time.Duration(number) * time.Second
	case "multisubnetfailover":
		o.multiSubnet, err = option.Bool()
	case "failoverpartner":
		err = o.partner.parse(option)
	case "failoverport":
		o.partner.port, err = option.Int()
	case "failoverpartnerspn":
		o.partner.spn = option.Value
	default:
		return false, nil
	}
	return true, err
}

// parse reads host, host\instance, host,port or host:port.
func (s *server) parse(option sqldb.Option) error {
	address, port, hasPort := strings.Cut(strings.TrimPrefix(strings.TrimSpace(option.Value), "tcp:"), ",")
	if host, after, err := net.SplitHostPort(address); err == nil {
		address, port, hasPort = host, after, true
	}
	s.host, s.instance, _ = strings.Cut(address, `\`)
	if !hasPort {
		return nil
	}
	number, err := strconv.ParseUint(strings.TrimSpace(port), 10, 16)
	if err != nil {
		return option.Invalid(`host, host\instance or host,port`)
	}
	s.port = int(number)
	return nil
}

func (o *options) takeTLS(option sqldb.Option) (taken bool, err error) {
	switch option.Name() {
	case "encrypt":
		o.strict = option.Is("strict")
	case "hostnameincertificate":
		o.hostInCertificate = option.Value
	case "servercertificate":
		o.pinnedCertificate = option.Value
	case "epaenabled":
		o.channelBinding, err = option.Bool()
	case "tlsmin", "sslprotocol":
		// No version older than 1.2 is ever offered.
		if option.Is("1.3", "tlsv1.3") {
			o.leastTLS = tls.VersionTLS13
		}
	default:
		return false, nil
	}
	return true, err
}

func (o *options) takeSession(option sqldb.Option) (taken bool, err error) {
	var on bool
	switch option.Name() {
	case "applicationintent":
		if !option.Is("readonly", "readwrite") {
			return true, invalid("ApplicationIntent must be ReadOnly or ReadWrite.")
		}
		o.readOnlyIntent = option.Is("readonly")
	case "readonly":
		o.readOnly, err = option.Bool()
	case "mode": // OLE DB
		o.readOnly = o.readOnly || option.Is("read")
	case "currentlanguage", "language":
		o.settings += "SET LANGUAGE N'" + strings.ReplaceAll(option.Value, "'", "''") + "'; "
	case "concatnullyieldsnull":
		on, err = option.Bool()
		if !on {
			o.settings += "SET CONCAT_NULL_YIELDS_NULL OFF; "
		}
	case "ansinpw":
		on, err = option.Bool()
		if !on {
			o.settings += "SET ANSI_NULLS OFF; SET ANSI_PADDING OFF; SET ANSI_WARNINGS OFF; "
		}
	case "locktimeout":
		if strings.TrimSpace(option.Value) != "-1" { // That means no limit.
			var milliseconds int
			milliseconds, err = option.Int()
			o.lockTimeout = time.Duration(max(milliseconds, 1)) * time.Millisecond
		}
	default:
		return false, nil
	}
	return true, err
}

// refuseOption stops the start for an option that would change which server, rows or text are reached.
func refuseOption(option sqldb.Option) (taken bool, err error) {
	off := option.Is("", "false", "no", "off", "0", "disabled")
	var refused bool
	var hint string
	switch option.Name() {
	case "attachdbfilename", "extendedproperties", "initialfilename", "userinstance", "contextconnection":
		refused, hint = !off, "Attach the database to a server, and give its name."
	case "dsn", "filedsn":
		refused, hint = !off, "Give the server and the database in the string itself."
	case "columnencryptionsetting", "columnencryption":
		refused, hint = !off, "Without the option, Always Encrypted columns are shown as their encrypted bytes."
	case "networklibrary", "network", "net", "protocol", "pipe":
		refused, hint = !option.Is("", "dbmssocn", "tcp"), "SQL Server is reached over TCP only."
	case "quotedidentifier", "quotedid":
		refused, hint = off, "Write strings in single quotes: double quotes always enclose a name here."
	case "replication":
		refused, hint = !off, "Writes here fire the triggers and checks that are marked NOT FOR REPLICATION."
	case "truststore", "trustmanagerclass":
		refused, hint = !off, "Put the certificates in a PEM file, and name it in DB_SSL_CA."
	case "clientcertificate", "clientkey", "accesstokencallbackclass":
		refused, hint = !off, "Use Authentication=ActiveDirectoryServicePrincipal, or a token from password_command."
	case "socketfactoryclass":
		refused, hint = !off, "Reach the server directly, or through the SSH tunnel."
	case "fips":
		refused, hint = !off, "Run with GODEBUG=fips140=on instead."
	}
	if !refused {
		return false, nil
	}
	return true, option.Unsupported(hint)
}
