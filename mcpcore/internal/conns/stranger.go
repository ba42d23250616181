package conns

import (
	"context"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// recognitionTimeout bounds the question to each engine.
const recognitionTimeout = 2 * time.Second

// A strangerCheck finds out whether a server that made no sense to its engine belongs to another.
// The zero value finds nothing.
type strangerCheck struct {
	cfg     engine.Config
	address string
	// taken is the name of the engine that was tried.
	taken  string
	others []engine.Engine
}

// newStrangerCheck covers only a lone host and port. Any other target leaves open which server answered.
func newStrangerCheck(info engine.Info, cfg engine.Config, engines []engine.Engine) strangerCheck {
	port := locationOf(info, cfg).servers[0].port
	if cfg.Host == "" || strings.ContainsAny(cfg.Host, ",/") || cfg.Instance != "" || port == 0 {
		return strangerCheck{}
	}
	// Engines with one default port speak one protocol, so one of them answers for all.
	others := slices.CompactFunc(slices.Clone(engines), func(a, b engine.Engine) bool {
		return a.Info().DefaultPort == b.Info().DefaultPort
	})
	others = slices.DeleteFunc(others, func(e engine.Engine) bool { return e.Info().DefaultPort == info.DefaultPort })
	address := net.JoinHostPort(cfg.Host, strconv.Itoa(port))
	return strangerCheck{cfg: cfg, address: address, taken: info.Name, others: others}
}

// explain returns failure, or a plainer error if another engine knows the server.
func (s strangerCheck) explain(ctx context.Context, failure *engine.Error) *engine.Error {
	if !madeNoSense(failure) {
		return failure
	}
	for _, other := range s.others {
		product := s.ask(ctx, other)
		if product == "" {
			continue
		}
		return engine.Errorf(engine.CodeConnectionFailed, "The server at %s was taken for %s, but it is a %s server.",
			s.address, s.taken, product).
			WithHint("Set DB_TYPE, or the URL's scheme, to %s, or correct the port.", other.Info().Name)
	}
	return failure
}

func (s strangerCheck) ask(ctx context.Context, other engine.Engine) string {
	recognizer, ok := other.(engine.Recognizer)
	if !ok {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, recognitionTimeout)
	defer cancel()
	socket, err := s.cfg.DialContext(ctx, "tcp", s.address)
	if err != nil {
		return ""
	}
	defer socket.Close()
	defer context.AfterFunc(ctx, func() { socket.Close() })()
	return recognizer.Recognize(socket)
}

// madeNoSense tells a hang-up or a garbled answer from a refusal, after which the server is left alone.
// Drivers give these failures no type.
func madeNoSense(failure *engine.Error) bool {
	signs := []string{
		"EOF", "reset", "broken pipe", "forcibly closed",
		"unexpected message", "failed to receive message", "packet size", "refused TLS",
	}
	return failure.SQLState == "" &&
		slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(failure.Message, sign) })
}
