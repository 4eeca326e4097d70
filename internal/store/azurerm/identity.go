package azurerm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const defaultScope = "/.default"

// textOrFile is a setting that may be given as text, or in a file that another setting names.
type textOrFile struct{ key, text, dir, path string }

func newTextOrFile(s *backend.Settings, key string) textOrFile {
	return textOrFile{key, armText(s, key), s.Dir, armText(s, key+"_file_path")}
}

func armText(s *backend.Settings, key string, variables ...string) string {
	return s.Text(key, append([]string{"ARM_" + strings.ToUpper(key)}, variables...)...)
}

func (f textOrFile) given() bool { return f.text != "" || f.path != "" }

func (f textOrFile) read() (string, error) {
	text := strings.TrimSpace(f.text)
	if f.path == "" {
		return text, nil
	}
	content, err := rest.ReadSecretFile(f.key+"_file_path", f.dir, f.path)
	inFile := strings.TrimSpace(string(content))
	if err == nil && text != "" && text != inFile {
		err = fmt.Errorf("%s and %[1]s_file_path disagree; drop one", f.key)
	}
	return inFile, err
}

// identity is how to sign in to Entra ID.
type identity struct {
	dir, tenant, subscription                         string
	clientID, secret, oidcToken                       textOrFile
	certificate, certificatePath, certificatePassword string
	oidcURL, oidcBearer, serviceConnection            string
	msiEndpoint                                       string
	useOIDC, useMSI, useCLI                           bool
	// ownAudience is true where an OIDC token is asked for with the cloud's own audience, and not the public one.
	ownAudience bool
}

func newIdentity(s *backend.Settings) identity {
	id := identity{
		dir:                 s.Dir,
		tenant:              armText(s, "tenant_id"),
		subscription:        armText(s, "subscription_id"),
		clientID:            newTextOrFile(s, "client_id"),
		secret:              newTextOrFile(s, "client_secret"),
		oidcToken:           newTextOrFile(s, "oidc_token"),
		certificate:         armText(s, "client_certificate"),
		certificatePath:     armText(s, "client_certificate_path"),
		certificatePassword: armText(s, "client_certificate_password"),
		oidcURL:             armText(s, "oidc_request_url", "ACTIONS_ID_TOKEN_REQUEST_URL", "SYSTEM_OIDCREQUESTURI"),
		oidcBearer:          armText(s, "oidc_request_token", "ACTIONS_ID_TOKEN_REQUEST_TOKEN", "SYSTEM_ACCESSTOKEN"),
		serviceConnection:   armText(s, "ado_pipeline_service_connection_id", "ARM_OIDC_AZURE_SERVICE_CONNECTION_ID"),
		msiEndpoint:         armText(s, "msi_endpoint"),
		useOIDC:             s.Bool("use_oidc", false, "ARM_USE_OIDC"),
		useMSI:              s.Bool("use_msi", false, "ARM_USE_MSI"),
		useCLI:              s.Bool("use_cli", true, "ARM_USE_CLI"),
	}
	id.serviceConnection = cmp.Or(id.serviceConnection, s.Text("ado_service_connection_id"))
	if id.useOIDC && followsOpenTofu(s) {
		id.serviceConnection = cmp.Or(id.serviceConnection, s.Getenv("AZURESUBSCRIPTION_SERVICE_CONNECTION_ID"))
		id.oidcToken.path = cmp.Or(id.oidcToken.path, s.Getenv("AZURE_FEDERATED_TOKEN_FILE"))
		id.ownAudience = true
	}
	if s.Bool("use_aks_workload_identity", false, "ARM_USE_AKS_WORKLOAD_IDENTITY") {
		id.useOIDC = true
		id.tenant = cmp.Or(id.tenant, s.Getenv("AZURE_TENANT_ID"))
		id.clientID.text = cmp.Or(id.clientID.text, s.Getenv("AZURE_CLIENT_ID"))
		id.oidcToken.path = cmp.Or(id.oidcToken.path, s.Getenv("AZURE_FEDERATED_TOKEN_FILE"))
	}
	return id
}

// followsOpenTofu reports whether OIDC works as it has since OpenTofu 1.12, whose records name ado_service_connection_id.
func followsOpenTofu(s *backend.Settings) bool {
	if s.Names("ado_service_connection_id") {
		return true
	}
	tool, err := s.Tool()
	return err == nil && tool.OpenTofu && tool.AtLeast("1.12.0")
}

func (id identity) credential(env environment, client *http.Client, privateCloud bool) (azcore.TokenCredential, error) {
	chosen, err := id.choose(env, client, privateCloud)
	if err != nil {
		return nil, fmt.Errorf("signing in to Azure: %w", err)
	}
	return tokenFunc(func(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
		token, err := chosen.GetToken(ctx, options)
		return token, signInFailure(ctx, err)
	}), nil
}

// choose follows Terraform's order: certificate, secret, OIDC, managed identity, CLI.
func (id identity) choose(env environment, client *http.Client, privateCloud bool) (azcore.TokenCredential, error) {
	options := azcore.ClientOptions{Transport: client, Cloud: cloud.Configuration{ActiveDirectoryAuthorityHost: env.login}}
	clientID, err := id.clientID.read()
	if err != nil {
		return nil, err
	}
	application := id.tenant != "" && clientID != ""
	switch {
	case application && (id.certificate != "" || id.certificatePath != ""):
		bundle, err := id.certificateBundle()
		if err != nil {
			return nil, err
		}
		chain, key, err := azidentity.ParseCertificates(bundle, []byte(id.certificatePassword))
		if err != nil {
			return nil, fmt.Errorf("reading the client certificate, which must be PEM, or PKCS#12 with SHA-1 and 3DES: %w", err)
		}
		return azidentity.NewClientCertificateCredential(id.tenant, clientID, chain, key,
			&azidentity.ClientCertificateCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: privateCloud})
	case application && id.secret.given():
		secret, err := id.secret.read()
		if err != nil {
			return nil, err
		}
		return azidentity.NewClientSecretCredential(id.tenant, clientID, secret,
			&azidentity.ClientSecretCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: privateCloud})
	case application && id.useOIDC && (id.oidcToken.given() || (id.oidcURL != "" && id.oidcBearer != "")):
		assertion := func(ctx context.Context) (string, error) { return id.assertion(ctx, env, client) }
		return azidentity.NewClientAssertionCredential(id.tenant, clientID, assertion,
			&azidentity.ClientAssertionCredentialOptions{ClientOptions: options, DisableInstanceDiscovery: privateCloud})
	case id.useMSI && id.msiEndpoint != "":
		return id.customManagedIdentity(client, clientID), nil
	case id.useMSI:
		managed := &azidentity.ManagedIdentityCredentialOptions{ClientOptions: options}
		if clientID != "" {
			managed.ID = azidentity.ClientID(clientID)
		}
		return azidentity.NewManagedIdentityCredential(managed)
	case id.useCLI:
		cli := &azidentity.AzureCLICredentialOptions{TenantID: id.tenant}
		if id.tenant == "" { // The subscription then chooses the tenant. az refuses to be given both.
			cli.Subscription = id.subscription
		}
		return azidentity.NewAzureCLICredential(cli)
	}
	return nil, fmt.Errorf("%w: no way to sign in is configured. Set ARM_ACCESS_KEY, or the variables that Terraform is given", backend.ErrDenied)
}

func (id identity) certificateBundle() ([]byte, error) {
	if id.certificate == "" {
		return rest.ReadSecretFile("client_certificate_path", id.dir, id.certificatePath)
	}
	bundle, err := base64.StdEncoding.DecodeString(id.certificate)
	if err != nil {
		return nil, errors.New("client_certificate is not base64")
	}
	return bundle, nil
}

// assertion returns an OIDC token: the one given, or a new one from Azure Pipelines or GitHub Actions.
func (id identity) assertion(ctx context.Context, env environment, client *http.Client) (string, error) {
	if id.oidcToken.given() {
		return id.oidcToken.read()
	}
	method := http.MethodGet
	query := url.Values{"audience": {publicAudience}}
	if id.ownAudience {
		query.Set("audience", env.audience)
	}
	header := bearer(id.oidcBearer)
	if id.serviceConnection != "" {
		method = http.MethodPost
		query = url.Values{"api-version": {"7.1"}, "serviceConnectionId": {id.serviceConnection}}
		header.Set("Content-Type", "application/json")
	}
	var issued struct{ Value, OIDCToken string }
	if err := fetchJSON(ctx, client, method, withDefaults(id.oidcURL, query), header, &issued); err != nil {
		return "", fmt.Errorf("asking oidc_request_url: %w", err)
	}
	return cmp.Or(issued.Value, issued.OIDCToken), nil
}

// customManagedIdentity speaks the instance metadata protocol to msi_endpoint, which azidentity cannot be given.
func (id identity) customManagedIdentity(client *http.Client, clientID string) tokenFunc {
	return func(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
		query := url.Values{"api-version": {"2018-02-01"}, "resource": {strings.TrimSuffix(options.Scopes[0], defaultScope)}}
		if clientID != "" {
			query.Set("client_id", clientID)
		}
		var issued struct {
			Token   string      `json:"access_token"`
			Seconds json.Number `json:"expires_in"`
		}
		err := fetchJSON(ctx, client, http.MethodGet, withDefaults(id.msiEndpoint, query), http.Header{"Metadata": {"true"}}, &issued)
		seconds, _ := issued.Seconds.Int64() // With no lifetime, a token is used once.
		return azcore.AccessToken{Token: issued.Token, ExpiresOn: time.Now().Add(time.Duration(seconds) * time.Second)}, err
	}
}

// withDefaults adds the parameters that address does not have.
func withDefaults(address string, query url.Values) string {
	base, own, _ := strings.Cut(address, "?")
	given, _ := url.ParseQuery(own) // It returns those that it could read.
	maps.Copy(query, given)
	return base + "?" + query.Encode()
}

type tokenFunc func(context.Context, policy.TokenRequestOptions) (azcore.AccessToken, error)

func (f tokenFunc) GetToken(ctx context.Context, options policy.TokenRequestOptions) (azcore.AccessToken, error) {
	return f(ctx, options)
}

// signInFailure names the cause where it can be known: azidentity turns some into text.
func signInFailure(ctx context.Context, err error) error {
	cause := backend.ErrDenied
	failure, fromEntra := errors.AsType[*azidentity.AuthenticationFailedError](err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return rest.Classify(ctx.Err())
	case errors.Is(err, backend.ErrTimeout), errors.Is(err, backend.ErrUnreachable), errors.Is(err, backend.ErrDenied):
		return fmt.Errorf("signing in to Azure: %w", err)
	case fromEntra && failure.RawResponse != nil && failure.RawResponse.StatusCode >= http.StatusInternalServerError:
		cause = backend.ErrUnreachable
	case fromEntra && failure.RawResponse == nil:
		return fmt.Errorf("signing in to Azure: %w", err)
	}
	return fmt.Errorf("signing in to Azure: %w: %w", cause, err)
}
