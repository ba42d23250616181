package postgres

import (
	"context"
	_ "embed"
	"errors"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/catalog"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/values"
	"github.com/any-db-mcp/any-db-mcp/engine-postgres/internal/wire"
	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

var (
	//go:embed sql/session.sql
	sessionSQL string
	//go:embed sql/reserved_settings.sql
	reservedSettingsSQL string
)

func newConn(ctx context.Context, connector *connector, session *wire.Conn) (engine.Conn, error) {
	c := &conn{connector: connector, wire: session, types: values.Types{MoneyScale: -1}}
	c.Reader = catalog.NewReader(connector.catalog, session.MajorVersion(), c.readCatalog)
	if err := c.setUp(ctx); err != nil {
		session.Close()
		return nil, c.failure(ctx, err)
	}
	c.Dialect()
	return c, nil
}

func (c *conn) setUp(ctx context.Context) error {
	err := c.wire.Run(ctx, c.alone(c.learnSession())...)
	if refusesSerializable(err) {
		c.serializableRefused = true
		err = c.wire.Run(ctx, c.alone(c.learnSession())...)
	}
	// A server that refuses the question is merely treated with less finesse.
	if _, refused := errors.AsType[*wire.StepError](err); err != nil && !refused {
		return err
	}
	c.missing = c.inapplicable()
	if err := c.setEncoding(); err != nil {
		return err
	}
	return c.trySettings(ctx)
}

// setEncoding converts text where the server will not. Any other server gives the same text in UTF-8.
func (c *conn) setEncoding() error {
	target := c.connector.target
	switch {
	case !c.storesAnyBytes(), target.Encoding == "", target.Encoding == "SQLASCII":
		return nil
	case !target.Configured(): // names would no longer match the masks
		return badSetting("client_encoding", "only a configured connection may set it for a SQL_ASCII database")
	case !c.wire.Transcode(target.Encoding):
		return badSetting("client_encoding", "a SQL_ASCII database is read only in UTF8, LATIN, WIN or KOI8 encodings")
	default:
		return nil
	}
}

// refusesSerializable recognises the error of a standby, which has no serializable transactions.
func refusesSerializable(err error) bool {
	refusal, ok := errors.AsType[*wire.StepError](err)
	return ok && refusal.Routine == "GetSerializableTransactionSnapshot"
}

func (c *conn) learnSession() wire.Step {
	return wire.Step{SQL: sessionSQL, Receiver: wire.Each(func(row wire.Row) {
		if row.Int(0) == int64(c.wire.PID()) {
			c.wire.EnableReuse() // no pooler is in between
		}
		c.types.MoneyScale, c.types.MoneyPoint = int(row.Int(1)), row.Text(5)
		c.limits = limits{
			statement: time.Duration(row.Int(2)) * time.Millisecond,
			lock:      time.Duration(row.Int(3)) * time.Millisecond,
			idle:      time.Duration(row.Int(4)) * time.Millisecond,
		}
	})}
}

// trySettings makes the settings of the connection string once, to find any that the server refuses.
// It notes the outcome of those that the engine makes anew for each statement.
func (c *conn) trySettings(ctx context.Context) error {
	target := c.connector.target
	if len(target.Settings) == 0 {
		return nil
	}
	if err := c.checkReserved(ctx); err != nil {
		return err
	}
	account := c.limits
	c.asked = map[string]string{}
	steps := []wire.Step{c.begin("")}
	for _, s := range target.Settings {
		step := setOne(s, true)
		step.Receiver = wire.Each(func(row wire.Row) { c.asked[s.Name] = row.Text(0) })
		steps = append(steps, step)
	}
	// A server that cannot say what its limits are still has the settings.
	steps[len(steps)-1].Sync = true
	learn := c.learnSession()
	learn.Sync = true
	err := c.wire.Run(ctx, append(steps, learn, wire.Step{SQL: "ROLLBACK"})...)
	if !target.Configured() {
		c.limits = c.limits.within(account)
	}
	refusal, refused := errors.AsType[*wire.StepError](err)
	switch {
	case !refused || refusal.Index == 0:
		return err
	case refusal.Index < len(steps):
		return badSetting(target.Settings[refusal.Index-1].Name, refusal.Message)
	default:
		return nil
	}
}

// checkReserved keeps a target from the model from replacing what was decided for the account,
// and from the settings of extensions, which may audit, mask or run code.
func (c *conn) checkReserved(ctx context.Context) error {
	var names []string
	for _, s := range c.connector.target.Settings {
		if s.Name == "role" || strings.Contains(s.Name, ".") {
			names = append(names, s.Name)
		}
	}
	if len(names) == 0 || c.connector.target.Configured() {
		return nil
	}
	var reserved error
	err := c.wire.Run(ctx, c.alone(wire.Step{
		SQL: reservedSettingsSQL, Params: []wire.Param{wire.TextArray(names)},
		Receiver: wire.Each(func(row wire.Row) {
			reserved = badSetting(row.Text(0), "only a configured connection may change it")
		}),
	})...)
	if err != nil {
		return err
	}
	return reserved
}

func badSetting(name, reason string) error {
	return engine.Errorf(engine.CodeConnectionFailed, "the connection option %q cannot be obeyed: %s", name, reason).
		WithHint("Correct the option in the connection string, or leave it out.")
}
