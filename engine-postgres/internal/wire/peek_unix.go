//go:build unix

package wire

import (
	"errors"
	"net"
	"syscall"
)

// quiet reports that a socket is open and has nothing to read. It is false where that cannot be seen, as in a tunnel.
func quiet(socket net.Conn) bool {
	if wrapper, ok := socket.(interface{ NetConn() net.Conn }); ok {
		return quiet(wrapper.NetConn())
	}
	system, ok := socket.(syscall.Conn)
	if !ok {
		return false
	}
	raw, err := system.SyscallConn()
	if err != nil {
		return false
	}
	var peeked error
	err = raw.Control(func(fd uintptr) {
		var first [1]byte
		_, _, peeked = syscall.Recvfrom(int(fd), first[:], syscall.MSG_PEEK) // Go's sockets never block
	})
	return err == nil && errors.Is(peeked, syscall.EAGAIN)
}
