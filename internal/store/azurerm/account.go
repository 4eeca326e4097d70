package azurerm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"sync"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// account is a container in a storage account, and the way into it.
type account struct {
	name, container           string
	environment, metadataHost string
	subscription, group       string
	accessKey, sasToken       string
	useEntra, lookUpEndpoint  bool
	identity                  identity
	http                      func() *http.Client

	mutex     sync.Mutex
	connected *container.Client
}

func newAccount(s *backend.Settings, newClient func() *http.Client) (*account, error) {
	cloud := strings.ToLower(s.Text("environment", "ARM_ENVIRONMENT"))
	a := &account{
		name:           strings.ToLower(s.Text("storage_account_name")),
		container:      s.Text("container_name"),
		environment:    cmp.Or(environmentAliases[cloud], cloud),
		metadataHost:   strings.ToLower(s.Text("metadata_host", "ARM_METADATA_HOSTNAME", "ARM_METADATA_HOST")),
		subscription:   s.Text("subscription_id", "ARM_SUBSCRIPTION_ID"),
		group:          s.Text("resource_group_name"),
		accessKey:      s.Text("access_key", "ARM_ACCESS_KEY"),
		sasToken:       strings.TrimPrefix(strings.TrimSpace(s.Text("sas_token", "ARM_SAS_TOKEN")), "?"),
		lookUpEndpoint: s.Bool("lookup_blob_endpoint", false, "ARM_USE_DNS_ZONE_ENDPOINT"),
		identity:       newIdentity(s),
		http:           sync.OnceValue(newClient),
	}
	// Without a resource group no key can be fetched, so Entra ID is all that is left to try.
	a.useEntra = s.Bool("use_azuread_auth", false, "ARM_USE_AZUREAD") || a.group == ""
	if _, known := environments[a.environment]; !known && a.metadataHost == "" {
		return nil, &backend.UnimplementedError{Type: "azurerm", Keys: []string{fmt.Sprintf("environment %q", cloud)}}
	}
	return a, nil
}

// client connects at the first call that succeeds.
func (a *account) client(ctx context.Context) (_ *container.Client, err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.connected == nil {
		a.connected, err = a.connect(ctx)
	}
	return a.connected, err
}

// connect follows Terraform's order: access key, SAS token, Entra ID, or else fetch the account's key.
func (a *account) connect(ctx context.Context) (*container.Client, error) {
	env, err := a.findEnvironment(ctx)
	if err != nil {
		return nil, err
	}
	var credential azcore.TokenCredential
	if !a.hasKeyOrToken() || a.lookUpEndpoint {
		credential, err = a.identity.credential(env, a.http(), a.metadataHost != "")
		if err != nil {
			return nil, err
		}
	}
	endpoint, err := a.findEndpoint(ctx, env, credential)
	if err != nil {
		return nil, err
	}
	if a.accessKey != "" {
		return a.withKey(endpoint, a.accessKey)
	}
	if a.sasToken != "" {
		query, err := url.ParseQuery(a.sasToken)
		if err != nil || !query.Has("sig") {
			return nil, errors.New("sas_token is not a SAS token. In a URL, percent-encode the whole of it")
		}
		return container.NewClientWithNoCredential(a.containerURL(endpoint)+"?"+query.Encode(), a.options())
	}
	if a.useEntra {
		return container.NewClient(a.containerURL(endpoint), credential, a.options())
	}
	var listed struct {
		Keys []struct{ Value, Permissions string }
	}
	if err := askResourceManager(ctx, a, env, credential, http.MethodPost, "/listKeys", &listed); err != nil {
		return nil, fmt.Errorf("fetching the key of storage account %q: %w", a.name, err)
	}
	for _, key := range listed.Keys {
		if strings.EqualFold(key.Permissions, "full") {
			return a.withKey(endpoint, key.Value)
		}
	}
	return nil, fmt.Errorf("%w: storage account %q has no key with full permissions", backend.ErrDenied, a.name)
}

func (a *account) hasKeyOrToken() bool { return a.accessKey != "" || a.sasToken != "" }

// findEndpoint asks Resource Manager when told to, and whenever the key is to be fetched from it, as Terraform does.
// An account in a DNS zone is not where its name suggests.
func (a *account) findEndpoint(ctx context.Context, env environment, credential azcore.TokenCredential) (string, error) {
	usual := "https://" + a.name + ".blob." + env.storageSuffix
	fetchesKey := !a.hasKeyOrToken() && !a.useEntra
	if !a.lookUpEndpoint && !fetchesKey {
		return usual, nil
	}
	var found struct {
		Properties struct{ PrimaryEndpoints struct{ Blob string } }
	}
	err := askResourceManager(ctx, a, env, credential, http.MethodGet, "", &found)
	switch {
	case rest.Status(err) == http.StatusForbidden && !a.lookUpEndpoint:
		return usual, nil // OpenTofu does not ask, so its role may only list keys.
	case err != nil:
		return "", fmt.Errorf("looking up the endpoint of storage account %q: %w", a.name, err)
	}
	return cmp.Or(strings.TrimRight(found.Properties.PrimaryEndpoints.Blob, "/"), usual), nil
}

func (a *account) containerURL(endpoint string) string {
	return endpoint + "/" + url.PathEscape(a.container)
}

// options turn off the SDK's retries, which would hide that an earlier attempt may have taken effect.
func (a *account) options() *container.ClientOptions {
	return &container.ClientOptions{ClientOptions: azcore.ClientOptions{Transport: a.http(), Retry: policy.RetryOptions{MaxRetries: -1}}}
}

func (a *account) withKey(endpoint, key string) (*container.Client, error) {
	credential, err := container.NewSharedKeyCredential(a.name, strings.TrimSpace(key))
	if err != nil {
		return nil, errors.New("access_key is not base64. In a URL, percent-encode its + signs")
	}
	return container.NewClientWithSharedKeyCredential(a.containerURL(endpoint), credential, a.options())
}

// askResourceManager asks Resource Manager about the account.
func askResourceManager[T any](ctx context.Context, a *account, env environment, credential azcore.TokenCredential, method, action string, into *T) error {
	if a.group == "" {
		return errors.New("resource_group_name is not set")
	}
	token, err := credential.GetToken(ctx, policy.TokenRequestOptions{Scopes: []string{env.resourceManager + defaultScope}})
	if err != nil {
		return err
	}
	if a.subscription == "" && a.identity.useCLI {
		chosen, _ := exec.CommandContext(ctx, "az", "account", "show", "--query", "id", "--output", "tsv").Output()
		a.subscription = strings.TrimSpace(string(chosen))
	}
	if a.subscription == "" {
		return errors.New("no subscription is known; set subscription_id or ARM_SUBSCRIPTION_ID")
	}
	address := fmt.Sprintf("%s/subscriptions/%s/resourceGroups/%s/providers/Microsoft.Storage/storageAccounts/%s%s?api-version=2023-01-01",
		env.resourceManager, url.PathEscape(a.subscription), url.PathEscape(a.group), a.name, action)
	err = fetchJSON(ctx, a.http(), method, address, bearer(token.Token), into)
	if rest.Status(err) == http.StatusNotFound {
		return fmt.Errorf("%w: %w", backend.ErrNoContainer, err)
	}
	return err
}
