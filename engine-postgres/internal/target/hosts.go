package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
)

const socketPrefix = ".s.PGSQL."

// A host is one server to try. For a Unix socket, name is its folder.
type host struct {
	name string
	port int
	// ip, unless empty, is dialled in place of name, which then serves for TLS and the password file.
	ip string
}

func (h host) isSocket() bool {
	return h.ip == "" && (strings.HasPrefix(h.name, "/") || filepath.IsAbs(h.name))
}

func (h host) address() string {
	if h.isSocket() {
		return filepath.Join(h.name, socketPrefix+strconv.Itoa(h.port))
	}
	return net.JoinHostPort(cmp.Or(h.ip, h.name), strconv.Itoa(h.port))
}

// splitHosts pairs the lists of hosts, addresses and ports. A host may also have a port of its own.
func (t *Target) splitHosts() error {
	names := strings.Split(cmp.Or(t.cfg.Host, t.addresses), ",")
	ports, addresses := strings.Split(t.ports, ","), strings.Split(t.addresses, ",")
	if len(ports) > 1 && len(ports) != len(names) {
		return fmt.Errorf("there are %d values of port for %d hosts", len(ports), len(names))
	}
	if t.addresses != "" && len(addresses) != len(names) {
		return fmt.Errorf("there are %d values of hostaddr for %d hosts", len(addresses), len(names))
	}
	usualPort := strconv.Itoa(cmp.Or(t.cfg.Port, DefaultPort))
	for i, name := range names {
		h, err := parseHost(name, cmp.Or(ports[i%len(ports)], usualPort), addresses[i%len(addresses)])
		if err != nil {
			return err
		}
		if h.isSocket() && t.requiresPeer {
			return errors.New(`the connection option "requirepeer" cannot be obeyed: a socket's owner is not checked`)
		}
		t.hosts = append(t.hosts, h)
	}
	return nil
}

func parseHost(name, port, ip string) (host, error) {
	h := host{name: cmp.Or(strings.TrimSpace(name), "localhost"), ip: strings.TrimSpace(ip)}
	if _, err := netip.ParseAddr(h.ip); err != nil && h.ip != "" {
		return h, errors.New(`the connection option "hostaddr" must hold numeric addresses`)
	}
	if h.isSocket() {
		if suffix, ok := strings.CutPrefix(filepath.Base(h.name), socketPrefix); ok {
			h.name, port = filepath.Dir(h.name), suffix
		}
	} else if bare, suffix, err := net.SplitHostPort(h.name); err == nil {
		h.name, port = bare, suffix
	} else {
		h.name = strings.Trim(h.name, "[]")
	}
	number, err := strconv.ParseUint(strings.TrimSpace(port), 10, 16)
	if err != nil || number == 0 {
		return h, errors.New("the port must be a number from 1 to 65535")
	}
	h.port = int(number)
	return h, nil
}

// candidates lists the servers in the order in which to try them.
func (t *Target) candidates(ctx context.Context) []host {
	var all []host
	for _, h := range shuffled(t.hosts, t.shuffles) {
		all = append(all, shuffled(t.resolve(ctx, h), t.shuffles)...)
	}
	return all
}

func shuffled(hosts []host, shuffle bool) []host {
	if shuffle {
		hosts = slices.Clone(hosts)
		rand.Shuffle(len(hosts), func(i, j int) { hosts[i], hosts[j] = hosts[j], hosts[i] })
	}
	return hosts
}

// resolve returns each address of a name, where it matters which one answers. A tunnel resolves names itself.
func (t *Target) resolve(ctx context.Context, h host) []host {
	if t.cfg.Dial != nil || h.ip != "" || h.isSocket() || !t.shuffles && t.kind.question == "" {
		return []host{h}
	}
	ips, err := net.DefaultResolver.LookupHost(ctx, h.name)
	if err != nil {
		return []host{h} // dialling reports it
	}
	hosts := make([]host, len(ips))
	for i, ip := range ips {
		hosts[i] = host{name: h.name, port: h.port, ip: ip}
	}
	return hosts
}

// A serverKind is what target_session_attrs asks for. The zero value takes any server.
type serverKind struct {
	name string
	// A server is of the kind if it gives this answer to the question.
	question string
	answer   bool
	// preferred takes a server of another kind if there is none of this one.
	preferred bool
}

const (
	askStandby  = "SELECT pg_catalog.pg_is_in_recovery()"
	askReadOnly = "SELECT pg_catalog.current_setting('transaction_read_only') = 'on'"
)

func (k serverKind) matches(ctx context.Context, conn *wire.Conn) (bool, error) {
	if k.question == "" {
		return true, nil
	}
	var answer bool
	err := conn.Run(ctx,
		wire.Step{SQL: "BEGIN ISOLATION LEVEL REPEATABLE READ"}, // a standby refuses a default of serializable
		wire.Step{SQL: k.question, Receiver: wire.Each(func(row wire.Row) { answer = row.Bool(0) })},
		wire.Step{SQL: "ROLLBACK"},
	)
	return answer == k.answer, err
}
