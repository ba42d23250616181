package engine

import "net"

// A Recognizer is an [Engine] that can tell its own kind of server without logging in.
// The core asks it when another engine could make no sense of a server.
type Recognizer interface {
	// Recognize talks on a fresh socket, which the core closes after a short time.
	// It returns the product's name, or "" for any other server.
	Recognize(socket net.Conn) string
}
