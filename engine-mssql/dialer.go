package mssql

import (
	"context"
	"net"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// browserTimeout is how long SQL Server Browser has to name an instance's port.
const browserTimeout = 3 * time.Second

// dialer is a HostDialer to the driver, which keeps it from resolving names: a tunnel does that itself.
type dialer struct {
	wire *sqldb.Wire
	host string
	// race tries all of a name's addresses at once, since a listener in several subnets answers on only one.
	race bool
}

func (d dialer) HostName() string { return d.host }

func (d dialer) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err == nil && d.race && network == "tcp" {
		hosts, err := net.DefaultResolver.LookupHost(ctx, host)
		if err != nil {
			return nil, err
		}
		return d.dialFirst(ctx, hosts, port)
	}
	socket, err := d.wire.DialContext(ctx, network, address)
	if err == nil && network == "udp" {
		time.AfterFunc(browserTimeout, func() { socket.Close() })
	}
	return socket, err
}

// dialFirst returns the first connection to be made, and drops the others.
func (d dialer) dialFirst(ctx context.Context, hosts []string, port string) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opened, failed := make(chan net.Conn), make(chan error, len(hosts))
	for _, host := range hosts {
		go func() {
			socket, err := d.wire.DialContext(ctx, "tcp", net.JoinHostPort(host, port))
			if err != nil {
				failed <- err
				return
			}
			select {
			case opened <- socket:
			case <-ctx.Done():
				socket.Close()
				failed <- ctx.Err()
			}
		}()
	}
	var err error
	for range hosts {
		select {
		case socket := <-opened:
			return socket, nil
		case err = <-failed:
		}
	}
	return nil, err
}
