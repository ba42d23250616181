package target

import (
	"crypto/tls"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// fold drops what differs between the spellings of libpq, JDBC, Npgsql and Prisma.
func fold(word string) string {
	return strings.NewReplacer(" ", "", "_", "", "-", "").Replace(strings.ToLower(word))
}

// takeOption obeys an option, or refuses one that it would be wrong to go without, or skips it with a notice.
func (t *Target) takeOption(option engine.Option) error {
	value := option.Value
	if strings.ContainsRune(value, 0) {
		return fmt.Errorf("the connection option %q holds a NUL character", option.Key)
	}
	switch key := fold(option.Key); key {
	case "applicationname":
		t.login["application_name"] = value
	case "fallbackapplicationname":
		t.fallbackName = value
	case "connecttimeout", "timeout", "logintimeout":
		return t.setConnectTimeout(option)
	case "targetsessionattrs", "targetsessionattributes", "targetservertype":
		return t.setServerKind(option)
	case "loadbalancehosts":
		return t.setLoadBalancing(option)
	case "port":
		t.ports = value
	case "hostaddr":
		if !t.Configured() {
			return unsupported(option, "give the address as the host")
		}
		t.addresses = value
	case "channelbinding", "requireauth", "sslnegotiation", "minprotocolversion", "maxprotocolversion":
		t.setLoginKeyword(key, strings.ToLower(value))
	case "schema", "currentschema", "searchpath":
		t.setSearchPath(value)
	case "readonly", "defaultreadonly":
		return t.takeReadOnly(option.Key, value)
	case "applicationintent", "mode", "accessmode":
		if slices.Contains([]string{"readonly", "ro"}, fold(value)) {
			t.ReadOnly = true
		} else {
			t.skip(option.Key)
		}
	case "options":
		return t.takeServerOptions(value)
	case "service", "servicefile":
		t.skipUnlessConfigured(option)
	case "passfile":
		t.passwordFile = value
		t.skipUnlessConfigured(option)
	case "pgbouncer": // poolers are recognised without being told
	default:
		if name := settingNamed(key); name != "" {
			return t.takeSetting(name, value)
		}
		return t.takeSecurityOption(option)
	}
	return nil
}

// takeSecurityOption reads the options that say whom to trust, and how to reach them.
func (t *Target) takeSecurityOption(option engine.Option) (err error) {
	value := strings.ToLower(option.Value)
	switch key := fold(option.Key); {
	case value == "":
		t.skip(option.Key)
	case key == "sslminprotocolversion":
		t.minTLS, err = tlsVersion(option)
	case key == "sslmaxprotocolversion":
		t.maxTLS, err = tlsVersion(option)
	case key == "sslcertmode" && value == "disable":
		t.withholdCertificate = true
	case key == "sslcertmode" && value != "allow":
		return unsupported(option, "it may only be allow or disable")
	case key == "sslcrl", key == "sslcrldir":
		return unsupported(option, "certificates are not checked for revocation")
	case key == "gssencmode" && value != "disable" && value != "allow" && value != "prefer":
		return unsupported(option, "there is no GSSAPI encryption; use sslmode=verify-full")
	case key == "requirepeer":
		t.requiresPeer = true
	case key == "sslfactory" && strings.HasSuffix(value, ".defaultjavasslfactory"):
		t.verifiesChain = true
	case key == "sslfactory" && strings.HasSuffix(value, ".nonvalidatingfactory"),
		key == "sslfactory" && strings.HasSuffix(value, ".libpqfactory"):
		t.skip(option.Key)
	case key == "sslfactory", key == "sslhostnameverifier":
		return unsupported(option, "it names a Java class; use sslmode and sslrootcert")
	case key == "socketfactory":
		return unsupported(option, "it names a Java class; give the address of the server or of its proxy")
	default:
		t.skip(option.Key)
	}
	return err
}

func unsupported(option engine.Option, reason string) error {
	return fmt.Errorf("the connection option %q cannot be obeyed: %s", option.Key, reason)
}

func (t *Target) skip(key string) {
	t.notice("The connection option %q was skipped: it is not used for PostgreSQL here.", key)
}

func (t *Target) skipUnlessConfigured(option engine.Option) {
	if !t.Configured() {
		t.notice("The connection option %q was skipped: only a configured connection may read local files.", option.Key)
	}
}

func (t *Target) setLoginKeyword(folded, value string) {
	for keyword := range t.login {
		if fold(keyword) == folded {
			t.login[keyword] = value
		}
	}
}

func (t *Target) setConnectTimeout(option engine.Option) error {
	seconds, err := strconv.ParseInt(strings.TrimSpace(option.Value), 10, 21)
	if err != nil {
		return fmt.Errorf("the connection option %q must be a whole number of seconds", option.Key)
	}
	if seconds > 0 {
		t.connectTimeout = time.Duration(seconds) * time.Second
	}
	return nil
}

func (t *Target) setServerKind(option engine.Option) error {
	switch fold(option.Value) {
	case "any":
		t.kind = serverKind{}
	case "readwrite":
		t.kind = serverKind{name: "read-write", question: askReadOnly}
	case "readonly":
		t.kind = serverKind{name: "read-only", question: askReadOnly, answer: true}
	case "primary", "master":
		t.kind = serverKind{name: "a primary", question: askStandby}
	case "preferprimary":
		t.kind = serverKind{name: "a primary", question: askStandby, preferred: true}
	case "standby", "secondary", "slave":
		t.kind = serverKind{name: "a standby", question: askStandby, answer: true}
	case "preferstandby", "prefersecondary", "preferslave":
		t.kind = serverKind{name: "a standby", question: askStandby, answer: true, preferred: true}
	default:
		return badChoice(option.Key, "any, read-write, read-only, primary, standby or prefer-standby")
	}
	if fold(option.Key) == "targetservertype" && t.kind.question != "" {
		t.kind.question = askReadOnly // pgJDBC takes any server that cannot write for a standby
	}
	return nil
}

func (t *Target) setLoadBalancing(option engine.Option) error {
	value := fold(option.Value)
	on, isBool := parseBool(value)
	if !isBool && value != "random" && value != "disable" {
		return badChoice(option.Key, "random or disable")
	}
	t.shuffles = on || value == "random"
	return nil
}

func (t *Target) setSearchPath(list string) {
	for schema := range strings.SplitSeq(list, ",") {
		schema = strings.Trim(strings.TrimSpace(schema), `"`)
		if schema != "" && schema != t.cfg.Schema {
			t.SearchPath = append(t.SearchPath, schema)
		}
	}
}

// takeReadOnly never lifts a restriction, whether that comes from another option or from the account.
func (t *Target) takeReadOnly(key, value string) error {
	on, isBool := parseBool(value)
	if !isBool && value != "" {
		return badChoice(key, "true or false")
	}
	t.ReadOnly = t.ReadOnly || on || value == ""
	return nil
}

// parseBool reads the server's spellings, which include any unambiguous start of a word.
func parseBool(value string) (on, ok bool) {
	value = strings.ToLower(strings.Trim(value, ` '"`))
	starts := func(word string) bool { return value != "" && value != "o" && strings.HasPrefix(word, value) }
	on = slices.ContainsFunc([]string{"true", "yes", "on", "1"}, starts)
	return on, on || slices.ContainsFunc([]string{"false", "no", "off", "0"}, starts)
}

func tlsVersion(option engine.Option) (uint16, error) {
	names := []string{"tlsv1", "tlsv1.1", "tlsv1.2", "tlsv1.3"}
	i := slices.Index(names, strings.ToLower(option.Value))
	if i < 0 {
		return 0, badChoice(option.Key, "TLSv1.2 or TLSv1.3")
	}
	return tls.VersionTLS10 + uint16(i), nil
}

func badChoice(key, choices string) error {
	return fmt.Errorf("the connection option %q must be %s", key, choices)
}
