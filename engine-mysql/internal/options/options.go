// Package options reads the options of MySQL's and MariaDB's Go and Java drivers, and those of other
// drivers that mean the same. Each is obeyed, or is refused by name, or is skipped because it only tunes a driver.
package options

import (
	"cmp"
	"crypto/tls"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// Options are what a connection string asks for.
type Options struct {
	// ConnectTimeout is zero for the default.
	ConnectTimeout    time.Duration
	Compress          bool
	NoNativePasswords bool
	// TLSVersions, unless empty, are the only ones allowed.
	TLSVersions []uint16
	// WritableFallback lets a session write on a host other than the first.
	WritableFallback bool

	ReadOnly bool
	// Timeout and LockTimeout, unless zero, cap those of every statement.
	Timeout, LockTimeout time.Duration
	// Role and Isolation are SQL, to follow SET ROLE and ISOLATION LEVEL.
	Role, Isolation string
	Variables       []Variable
	// Latin1 says that the application sends and reads its UTF-8 as if it were latin1.
	Latin1 bool
	// Collation, unless empty, is one of utf8mb4.
	Collation string

	// Skipped names the options that have no effect.
	Skipped []string
}

// A parser reads the options of one configuration.
type parser struct {
	Options
	cfg engine.Config
}

// Parse reads cfg.Options. The last of a repeated option wins, except that nothing lifts a read-only one.
func Parse(cfg engine.Config) (Options, error) {
	// Only MySQL's Java driver keeps a session on a later host from writing.
	p := &parser{cfg: cfg, Options: Options{WritableFallback: cfg.Type == "mariadb"}}
	for _, option := range cfg.Options {
		if err := p.take(option); err != nil {
			return Options{}, err
		}
	}
	return p.Options, nil
}

// trusted reports that the operator wrote the string, and not the model.
func (p *parser) trusted() bool { return p.cfg.Getenv != nil }

func (p *parser) skip(key string) { p.Skipped = append(p.Skipped, key) }

func (p *parser) take(option engine.Option) (err error) {
	key, value := option.Key, option.Value
	if key == "connecttimeout" { // Java and Node count in milliseconds.
		p.ConnectTimeout, err = duration(key, value, time.Millisecond)
		return err
	}
	switch fold(key) {
	case "timeout", "connecttimeout", "connectiontimeout":
		p.ConnectTimeout, err = duration(key, value, time.Second)
	case "compress", "usecompression":
		p.Compress = isOn(value)
	case "allownativepasswords":
		p.NoNativePasswords = isOff(value)
	case "tlsversions", "tlsversion", "enabledtlsprotocols", "enabledsslprotocolsuites":
		err = p.takeTLSVersions(key, value)
	case "failoverreadonly":
		p.WritableFallback = isOff(value)
	case "readonly", "transactionreadonly", "txreadonly", "defaulttransactionreadonly":
		p.ReadOnly = p.ReadOnly || !isOff(value)
	case "applicationintent", "accessmode", "mode":
		p.takeAccess(key, value)
	case "role":
		p.Role = roles(value)
	case "transactionisolation", "txisolation", "isolationlevel", "isolation":
		err = p.takeIsolation(key, value)
	case "timezone":
		p.takeTimeZone(key, value)
	case "connectiontimezone", "servertimezone":
		p.takeJavaTimeZone(key, value)
	case "forceconnectiontimezonetosession": // It is read with the zone.
	case "charset", "characterset", "encoding":
		err = p.takeCharset(key, value)
	case "characterencoding", "charactersetresults":
		p.takeJavaEncoding(option)
	case "collation":
		p.Latin1 = p.Latin1 || strings.HasPrefix(fold(value), "latin1") // It brings its character set along.
		err = p.takeCollation(key, value)
	case "connectioncollation":
		err = p.takeCollation(key, value)
	case "sessionvariables":
		err = p.takeAssignments(key, value)
	case "initsql", "initcommand", "initstatement", "connectioninitsql":
		err = p.takeStatements(key, value)
	default:
		err = p.takeOther(option)
	}
	return err
}

// takeOther follows the Go driver, which sends any option that it does not know as a system variable.
func (p *parser) takeOther(option engine.Option) error {
	if err := p.refusal(option); err != nil {
		return err
	}
	if variableName.MatchString(option.Key) && (strings.Contains(option.Key, "_") || option.Key == "timestamp") {
		return p.takeVariable(Variable{Name: option.Key, Guessed: true}, option.Value)
	}
	p.skip(option.Key)
	return nil
}

func (p *parser) takeAccess(key, value string) {
	if access := fold(value); access == "readonly" || access == "ro" {
		p.ReadOnly = true
	} else {
		p.skip(key)
	}
}

func (p *parser) takeIsolation(key, value string) error {
	levels := []string{"READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"}
	wanted := strings.TrimPrefix(fold(value), "transaction")
	i := slices.IndexFunc(levels, func(level string) bool { return fold(level) == wanted })
	if i < 0 {
		return invalid(key, "is not an isolation level").WithHint("The choices are %s.", strings.Join(levels, ", "))
	}
	p.Isolation = levels[i]
	return nil
}

func (p *parser) takeTLSVersions(key, value string) error {
	p.TLSVersions = nil
	for name, version := range map[string]uint16{"1.2": tls.VersionTLS12, "1.3": tls.VersionTLS13} {
		if strings.Contains(value, name) {
			p.TLSVersions = append(p.TLSVersions, version)
		}
	}
	if p.TLSVersions == nil {
		return invalid(key, "allows neither TLSv1.2 nor TLSv1.3").WithHint("No older version is spoken.")
	}
	return nil
}

func duration(key, value string, unit time.Duration) (time.Duration, error) {
	length, err := time.ParseDuration(value)
	if count, countErr := strconv.ParseFloat(value, 64); countErr == nil && count < 1<<31 {
		length, err = time.Duration(count*float64(unit)), nil
	}
	if err != nil || length < 0 {
		return 0, invalid(key, "is not a length of time").WithHint("Write it with its unit, as in %s=10s.", key)
	}
	return length, nil
}

// Shorter returns the shorter of two limits, of which zero is none.
func Shorter(a, b time.Duration) time.Duration { return min(cmp.Or(a, b), cmp.Or(b, a)) }

// fold drops what differs between spellings of one word: case, quotes, spaces, hyphens and underscores.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(` -_'"`, r) {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

func isOn(value string) bool { return slices.Contains([]string{"1", "true", "yes", "on"}, fold(value)) }

func isOff(value string) bool {
	return slices.Contains([]string{"0", "false", "no", "off"}, fold(value))
}

func invalid(key, fault string) *engine.Error {
	return engine.Errorf(engine.CodeInvalidArgument, "The connection option %s %s.", key, fault)
}
