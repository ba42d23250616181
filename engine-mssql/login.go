package mssql

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"strconv"
	"strings"

	mssqldb "github.com/microsoft/go-mssqldb"
	_ "github.com/microsoft/go-mssqldb/integratedauth/krb5" // It offers itself to the driver under that name.
	"github.com/microsoft/go-mssqldb/msdsn"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/sqldb"
)

// A loginMethod is a way to prove who is connecting.
type loginMethod int

const (
	byPassword loginMethod = iota // a SQL login, or NTLM for DOMAIN\user
	byWindows                     // the account that this process runs under
	byKerberos
	byToken // the password is an access token
	// These get a token from Microsoft Entra ID.
	byDefaultCredential
	byManagedIdentity
	byWorkloadIdentity
	byAzureCLI
	byServicePrincipal
)

type loginOptions struct {
	method     loginMethod
	integrated bool
	domain     string
	serverSPN  string
	// secret and clientID replace the password and the user.
	secret, clientID            string
	resourceID, certificateFile string

	realm, kerberosConfig, keytab, ticketCache string
	// kerberosExtra goes to the driver as it is.
	kerberosExtra []sqldb.Option
}

func (o *loginOptions) take(option sqldb.Option) (taken bool, err error) {
	switch option.Name() {
	case "integratedsecurity", "trustedconnection":
		o.integrated = option.Is("sspi")
		if !o.integrated {
			o.integrated, err = option.Bool()
		}
	case "authentication", "fedauth", "authenticationscheme", "authenticator":
		err = o.takeMethod(option)
	case "accesstoken":
		o.method, o.secret = byToken, option.Value
	case "aadsecureprincipalsecret":
		o.secret = option.Value
	case "msiclientid", "aadsecureprincipalid":
		o.clientID = option.Value
	case "resourceid":
		o.resourceID = option.Value
	case "clientcertpath":
		o.certificateFile = option.Value
	case "domain", "domainname":
		o.domain = option.Value
	case "serverspn":
		o.serverSPN = option.Value
	case "krb5realm", "realm":
		o.realm = option.Value
	case "krb5configfile":
		o.kerberosConfig = option.Value
	case "krb5keytabfile":
		o.keytab = option.Value
	case "krb5credcachefile":
		o.ticketCache = option.Value
	case "krb5dnslookupkdc", "krb5udppreferencelimit":
		o.kerberosExtra = append(o.kerberosExtra, option)
	default:
		return false, nil
	}
	return true, err
}

func (o *loginOptions) takeMethod(option sqldb.Option) error {
	switch strings.TrimPrefix(option.Word(), "activedirectory") {
	case "", "sqlpassword", "notspecified", "ntlm", "nativeauthentication":
	case "winsspi":
		o.integrated = true
	case "krb5", "javakerberos":
		o.method = byKerberos
	case "accesstoken", "serviceprincipalaccesstoken":
		o.method = byToken
	case "default":
		o.method = byDefaultCredential
	case "managedidentity", "msi":
		o.method = byManagedIdentity
	case "workloadidentity":
		o.method = byWorkloadIdentity
	case "azcli":
		o.method = byAzureCLI
	case "serviceprincipal", "application":
		o.method = byServicePrincipal
	default:
		return option.Unsupported("For Microsoft Entra ID use ActiveDirectoryDefault, " +
			"which takes the account of az login, ActiveDirectoryManagedIdentity, " +
			"ActiveDirectoryServicePrincipal, or a token from password_command.")
	}
	return nil
}

// chooseLogin settles the method. It keeps a target of the model's from logging in as the operator or the machine.
func (c *connector) chooseLogin() error {
	cfg, o := &c.cfg, &c.options.login
	cfg.User = cmp.Or(o.clientID, cfg.User)
	if o.secret != "" {
		cfg.Password, cfg.PasswordFunc = o.secret, nil
	}
	if o.domain != "" && cfg.User != "" && !strings.Contains(cfg.User, `\`) {
		cfg.User = o.domain + `\` + cfg.User
	}
	if o.method == byPassword {
		o.method = c.impliedMethod()
	}
	hasSecret := cfg.Password != "" || cfg.PasswordFunc != nil
	switch {
	case o.method == byPassword && cfg.User == "":
		return invalid("SQL Server needs a user name and a password here.").
			WithHint(`Use a SQL login, DOMAIN\user with its password, ` +
				`Integrated Security=true or Authentication=ActiveDirectoryDefault.`)
	case o.method == byToken && !hasSecret:
		return invalid("The login needs an access token.").
			WithHint("Set password_command to a command that prints one.")
	case o.method == byServicePrincipal && (cfg.User == "" || !hasSecret && o.certificateFile == ""):
		return invalid("A service principal needs its client ID as the user, and its secret as the password.")
	case cfg.Getenv == nil && o.method != byPassword && o.method != byToken:
		return invalid("Integrated security, Kerberos and Microsoft Entra ID work only for a configured connection.").
			WithHint("Give a user name and a password, or ask the operator to configure the connection.")
	default:
		return nil
	}
}

// impliedMethod is the method of a string that names none. Like the stock clients, integrated security ignores a user.
func (c *connector) impliedMethod() loginMethod {
	cfg := &c.cfg
	integrated := c.options.login.integrated && !strings.Contains(cfg.User, `\`)
	switch {
	case cfg.User == "" && cfg.PasswordFunc != nil && !integrated:
		return byToken
	case runtime.GOOS == "windows" && (integrated || cfg.User == ""):
		cfg.User = ""
		return byWindows
	case integrated:
		cfg.User = ""
		return byKerberos
	default:
		return byPassword
	}
}

// driverConnector returns the driver's connector for the method. ctx bounds the fetching of a token.
func (c *connector) driverConnector(ctx context.Context, params msdsn.Config) (*mssqldb.Connector, error) {
	user, secret := params.User, params.Password
	switch c.options.login.method {
	case byPassword, byWindows:
		return mssqldb.NewConnectorConfig(params), nil
	case byKerberos:
		params.Parameters = c.kerberosParameters()
		return mssqldb.NewConnectorConfig(params), nil
	}
	params.User, params.Password = "", ""
	if c.options.login.method == byToken {
		return mssqldb.NewSecurityTokenConnector(params, func(context.Context) (string, error) {
			return strings.TrimSpace(secret), nil
		})
	}
	workflow := byte(mssqldb.FedAuthADALWorkflowPassword)
	if c.options.login.method == byManagedIdentity {
		workflow = mssqldb.FedAuthADALWorkflowMSI
	}
	return mssqldb.NewActiveDirectoryTokenConnector(params, workflow,
		func(_ context.Context, resource, authority string) (string, error) {
			return c.entraToken(ctx, tokenRequest{user: user, secret: secret, resource: resource, authority: authority})
		})
}

// kerberosParameters finds the files as MIT Kerberos does. The driver knows no default cache, nor the prefix FILE:.
func (c *connector) kerberosParameters() map[string]string {
	o := &c.options.login
	file := func(candidates ...string) string {
		return c.localPath(strings.TrimPrefix(cmp.Or(candidates...), "FILE:"))
	}
	parameters := map[string]string{
		"authenticator":      "krb5",
		"krb5-realm":         o.realm,
		"krb5-configfile":    file(o.kerberosConfig, c.cfg.Getenv("KRB5_CONFIG"), "/etc/krb5.conf"),
		"krb5-credcachefile": file(o.ticketCache, c.cfg.Getenv("KRB5CCNAME"), "/tmp/krb5cc_"+strconv.Itoa(os.Getuid())),
	}
	if c.cfg.User != "" {
		parameters["krb5-keytabfile"] = file(o.keytab, c.cfg.Getenv("KRB5_CLIENT_KTNAME"), c.cfg.Getenv("KRB5_KTNAME"))
	}
	for _, option := range o.kerberosExtra {
		parameters["krb5-"+strings.TrimPrefix(option.Name(), "krb5")] = option.Value
	}
	return parameters
}
