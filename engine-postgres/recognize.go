package postgres

import (
	"net"

	"github.com/jackc/pgx/v5/pgproto3"
)

// Recognize asks for TLS, which PostgreSQL answers with one letter.
func (postgres) Recognize(socket net.Conn) string {
	request, _ := (&pgproto3.SSLRequest{}).Encode(nil) // it has nothing to fail on
	if _, err := socket.Write(request); err != nil {
		return ""
	}
	var answer [2]byte
	n, _ := socket.Read(answer[:])
	if n != 1 || answer[0] != 'S' && answer[0] != 'N' {
		return ""
	}
	return "PostgreSQL"
}
