package tunnel

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	"golang.org/x/crypto/ssh"
)

// A chain is one connection to the SSH server, through any jump hosts.
type chain struct {
	client *ssh.Client
	life   context.Context
	close  context.CancelFunc
}

// openChain connects along route. The chain lasts until it is closed or parent ends.
func openChain(parent context.Context, route []hop) (*chain, error) {
	c := &chain{}
	c.life, c.close = context.WithCancel(parent)
	for i, next := range route {
		if err := c.extend(next); err != nil {
			c.close()
			if i < len(route)-1 {
				err = fmt.Errorf("jump host %s: %w", next.address, err)
			}
			return nil, err
		}
	}
	return c, nil
}

// extend logs in to the next host, from the last one.
func (c *chain) extend(next hop) error {
	hostKeys, err := loadHostKeys(next)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(c.life, next.timeout)
	defer cancel()
	dial := new(net.Dialer).DialContext
	if c.client != nil {
		dial = c.client.DialContext
	}
	conn, err := dial(ctx, "tcp", next.address)
	if err != nil {
		// The cause is not wrapped: it would be taken for the database's, and get the wrong hint.
		return fmt.Errorf("cannot reach the SSH server at %s: %s", next.address, err.Error())
	}
	context.AfterFunc(c.life, func() { _ = conn.Close() })
	defer context.AfterFunc(ctx, c.close)() // a handshake takes no context

	keys := loadKeys(ctx, next)
	defer keys.close()
	session, channels, requests, err := ssh.NewClientConn(conn, next.hostKeyName, &ssh.ClientConfig{
		User:              next.user,
		Auth:              []ssh.AuthMethod{ssh.PublicKeys(keys.signers...)},
		HostKeyCallback:   hostKeys.check,
		HostKeyAlgorithms: hostKeys.algorithms(),
	})
	switch {
	case err == nil:
		c.client = ssh.NewClient(session, channels, requests)
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("the SSH server at %s did not finish logging in within %s", next.address, next.timeout)
	case strings.Contains(err.Error(), "unable to authenticate"): // the library has no type for this
		return keys.rejected(next.user)
	default:
		return err
	}
}

// watch probes the server until the chain ends, and ends it if the server falls silent.
func (c *chain) watch(interval time.Duration) {
	defer c.close()
	go func() {
		_ = c.client.Wait() // any reason ends the chain
		c.close()
	}()
	for {
		select {
		case <-c.life.Done():
			return
		case <-time.After(interval):
		}
		silence := time.AfterFunc(2*interval, c.close)
		_, _, err := c.client.SendRequest("keepalive@openssh.com", true, nil)
		silence.Stop()
		if err != nil {
			return
		}
	}
}
