package mssql

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/any-db-mcp/any-db-mcp/mcpcore/engine"
)

// A tokenRequest is what the connection string and the server say of the token that a login needs.
type tokenRequest struct {
	// user is a client ID, which may be followed by @ and a tenant.
	user, secret string
	// resource and authority come from the server. The authority's path is its tenant.
	resource, authority string
}

// entraLogin keeps the credential from one session to the next, since it holds the token until that expires.
type entraLogin struct {
	// client is how Microsoft's library reaches the network.
	client azcore.ClientOptions

	mu         sync.Mutex
	request    tokenRequest
	credential azcore.TokenCredential
}

func (c *connector) entraToken(ctx context.Context, request tokenRequest) (string, error) {
	credential, err := c.entraCredential(request)
	if err != nil {
		return "", entraError(err)
	}
	scope := strings.TrimSuffix(request.resource, "/.default") + "/.default"
	token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{scope}})
	if err != nil {
		return "", entraError(err)
	}
	return token.Token, nil
}

func entraError(err error) error {
	return engine.ConnectionError(fmt.Errorf("getting a token from Microsoft Entra ID: %w", err)).
		WithHint("Check the identity that Authentication names. On a workstation, run az login.")
}

func (c *connector) entraCredential(request tokenRequest) (azcore.TokenCredential, error) {
	c.entra.mu.Lock()
	defer c.entra.mu.Unlock()
	if c.entra.credential == nil || c.entra.request != request {
		credential, err := c.newCredential(request)
		if err != nil {
			return nil, err
		}
		c.entra.request, c.entra.credential = request, credential
	}
	return c.entra.credential, nil
}

// newCredential takes only the tenant from the server. Where a secret is sent is not for a server to say.
func (c *connector) newCredential(request tokenRequest) (azcore.TokenCredential, error) {
	clientID, tenant, _ := strings.Cut(request.user, "@")
	client := c.entra.client
	switch c.options.login.method {
	case byDefaultCredential:
		return azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{ClientOptions: client})
	case byAzureCLI:
		return azidentity.NewAzureCLICredential(nil)
	case byWorkloadIdentity:
		return azidentity.NewWorkloadIdentityCredential(&azidentity.WorkloadIdentityCredentialOptions{
			ClientOptions: client, ClientID: clientID, TenantID: tenant,
		})
	case byManagedIdentity:
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: client}
		if resource := c.options.login.resourceID; resource != "" {
			managed.ID = azidentity.ResourceID(resource)
		} else if clientID != "" {
			managed.ID = azidentity.ClientID(clientID)
		}
		return azidentity.NewManagedIdentityCredential(managed)
	}
	if authority, err := url.Parse(request.authority); err == nil {
		tenant = cmp.Or(tenant, strings.Trim(authority.Path, "/"))
	}
	return c.servicePrincipal(tenant, clientID, request.secret)
}

// servicePrincipal takes secret for the password of the certificate's file, if there is one.
func (c *connector) servicePrincipal(tenant, clientID, secret string) (azcore.TokenCredential, error) {
	client := c.entra.client
	if c.options.login.certificateFile == "" {
		return azidentity.NewClientSecretCredential(tenant, clientID, secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: client})
	}
	content, err := c.readFile("clientcertpath", c.options.login.certificateFile)
	if err != nil {
		return nil, err
	}
	certificates, key, err := azidentity.ParseCertificates(content, []byte(secret))
	if err != nil {
		return nil, err
	}
	return azidentity.NewClientCertificateCredential(tenant, clientID, certificates, key,
		&azidentity.ClientCertificateCredentialOptions{ClientOptions: client})
}
