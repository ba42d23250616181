package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// console serves the console with no MCP client, until it is stopped.
func (p *Program) console(ctx context.Context, a *app) error {
	token := cmp.Or(a.ConsoleToken, rand.Text())
	address, stop, err := a.startConsole(ctx, token)
	if err != nil {
		return fmt.Errorf("%w; choose another port with --console-port", err)
	}
	defer stop()
	fmt.Fprintln(p.Stdout, withToken(address, token))
	fmt.Fprintln(p.Stderr, "Open that address in a browser. Press Ctrl-C to stop.")
	<-ctx.Done()
	return nil
}

// consoleBeside starts the console of an MCP server, which goes on without it if the port is taken.
func (p *Program) consoleBeside(ctx context.Context, a *app) (stop func()) {
	token := cmp.Or(a.ConsoleToken, rand.Text())
	address, stop, err := a.startConsole(ctx, token)
	if err != nil {
		a.log.Warn("going on without the console; set CONSOLE_PORT to a free port", "error", err)
		return func() {}
	}
	// A token that the operator has set outlasts the process, and so stays out of logs.
	if a.ConsoleToken == "" {
		address = withToken(address, token)
	}
	fmt.Fprintln(p.Stderr, "The console is at", address)
	return stop
}

func withToken(address, token string) string { return address + "?token=" + url.QueryEscape(token) }

func (a *app) startConsole(ctx context.Context, token string) (address string, stop func(), err error) {
	port := *cmp.Or(a.ConsolePort, new(0))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(port))
	if err != nil {
		return "", nil, fmt.Errorf("the console cannot listen: %w", err)
	}
	server := &http.Server{
		Handler: a.core.Console(token), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(a.log.Handler(), slog.LevelWarn),
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			a.log.Warn("the console has stopped", "error", err)
		}
	}()
	stop = func() { _ = server.Close() } // The process is about to end.
	return "http://" + listener.Addr().String() + "/", stop, nil
}
