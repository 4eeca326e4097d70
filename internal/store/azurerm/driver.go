package azurerm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/storage/azblob/container"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// workspaceMark comes between the key and a workspace's name.
const workspaceMark = "env:"

// Driver is the azurerm backend.
var Driver = backend.Driver{
	Type:    "azurerm",
	Schemes: []string{"azurerm"},
	FromURL: fromURL,
	Open:    func(s *backend.Settings) (backend.Workspaces, error) { return open(s, rest.Clients(s)) },
	Listing: &backend.Listing{Depth: 1, AnyName: "state", Spot: spotOf},
	Secrets: []string{
		"access_key", "sas_token", "client_secret", "client_certificate", "client_certificate_password", "oidc_token", "oidc_request_token",
		"customer_provided_key",
	},
}

func fromURL(u *url.URL) (*backend.Settings, error) {
	name, key, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
	if u.Host == "" || name == "" || key == "" || u.User != nil {
		return nil, errors.New("an Azure location is azurerm://ACCOUNT/CONTAINER/KEY")
	}
	s := backend.NewSettings(nil)
	s.Set("storage_account_name", u.Host)
	s.Set("container_name", name)
	s.Set("key", key)
	return s, nil
}

// The account's name becomes part of a host name, so it must not be able to name another host.
var accountName = lazy.Regexp(`^[a-z0-9]+$`)

// states is a configured backend.
type states struct {
	account       *account
	key           string
	takeSnapshots bool
}

func open(s *backend.Settings, newClient func() *http.Client) (backend.Workspaces, error) {
	s.Ignore("timeout_seconds")
	//nolint:misspell // OpenTofu spells the second name so.
	for variable, key := range map[string]string{"ARM_CUSTOMER_PROVIDED_KEY": "customer_provided_key", "ARM_ENCYRPTION_SCOPE": "encryption_scope"} {
		if s.OpenTofuVariable(variable, key, "1.12.0") != "" {
			return nil, &backend.UnimplementedError{Type: "azurerm", Keys: []string{variable}}
		}
	}
	a, err := newAccount(s, newClient)
	if err != nil {
		return nil, err
	}
	w := &states{account: a, key: s.Text("key"), takeSnapshots: s.Bool("snapshot", false, "ARM_SNAPSHOT")}
	if a.container == "" || w.key == "" || !accountName().MatchString(a.name) {
		return nil, errors.New("the azurerm backend needs container_name, key, and a storage_account_name of letters and digits only")
	}
	return w, nil
}

func (w *states) List(ctx context.Context) ([]string, error) {
	prefix := w.key + workspaceMark
	blobs, err := w.account.list(ctx, prefix, container.ListBlobsInclude{})
	if err != nil {
		return nil, fmt.Errorf("listing the workspaces of %s: %w", w.location(w.key), err)
	}
	var names []string
	for _, item := range blobs {
		if name := strings.TrimPrefix(*item.Name, prefix); name != "" && !strings.Contains(name, "/") {
			names = append(names, name)
		}
	}
	return backend.WithDefault(names), nil
}

func (w *states) Store(workspace string) (backend.Store, error) {
	if workspace == "" || strings.Contains(workspace, "/") {
		return nil, fmt.Errorf("%q cannot be the name of a workspace", workspace)
	}
	name := w.key
	if workspace != backend.DefaultWorkspace {
		name += workspaceMark + workspace
	}
	return w.blob(name), nil
}

func (w *states) blob(name string) *store {
	return &store{account: w.account, name: name, location: w.location(name), takeSnapshots: w.takeSnapshots}
}

// location names the blob itself, so a workspace has one name however it was reached.
func (w *states) location(blobName string) string {
	a := w.account
	query := url.Values{}
	if a.metadataHost != "" {
		query.Set("metadata_host", a.metadataHost)
	} else if a.environment != publicCloud {
		query.Set("environment", a.environment)
	}
	return (&url.URL{Scheme: "azurerm", Host: a.name, Path: "/" + a.container + "/" + blobName, RawQuery: query.Encode()}).String()
}
