package target

import (
	"context"
	"net"

	"github.com/jackc/pgx/v5/pgconn"
)

// An offer is a socket on which TLS is proposed. It stays open if the server declines, because the login
// can then go on in the clear, as libpq's does. pgconn would dial again, which costs two round trips
// and a process on the server.
type offer struct {
	net.Conn
	answered, declined bool
}

func (o *offer) Read(data []byte) (int, error) {
	n, err := o.Conn.Read(data)
	if n > 0 && !o.answered {
		o.answered, o.declined = true, data[0] == 'N'
	}
	return n, err
}

// NetConn returns the socket itself, as a TLS connection does.
func (o *offer) NetConn() net.Conn { return o.Conn }

func (o *offer) Close() error {
	if o.declined {
		return nil
	}
	return o.Conn.Close()
}

// shareSocket makes a login with plain go on where one with secure was declined. Call release after both.
func shareSocket(secure, plain *pgconn.Config) (release func()) {
	dial := plain.DialFunc
	var first *offer
	loggingIn := true // later dials are for cancel requests, and come after release
	take := func() net.Conn {
		if first == nil || !first.declined {
			return nil
		}
		socket := first.Conn
		first = nil
		return socket
	}
	secure.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		socket, err := dial(ctx, network, address)
		if err != nil || !loggingIn {
			return socket, err
		}
		first = &offer{Conn: socket}
		return first, nil
	}
	plain.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if socket := take(); socket != nil {
			return socket, nil
		}
		return dial(ctx, network, address)
	}
	return func() {
		loggingIn = false
		if socket := take(); socket != nil {
			socket.Close()
		}
	}
}
