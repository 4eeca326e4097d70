package azurerm

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// environment is where one Azure cloud's services are.
type environment struct {
	login, resourceManager, storageSuffix string
	// audience is that of an OIDC token for this cloud.
	audience string
}

const (
	publicCloud    = "public"
	publicAudience = "api://AzureADTokenExchange"
)

var environments = map[string]environment{
	publicCloud:    {"https://login.microsoftonline.com", "https://management.azure.com", "core.windows.net", publicAudience},
	"usgovernment": {"https://login.microsoftonline.us", "https://management.usgovcloudapi.net", "core.usgovcloudapi.net", publicAudience + "USGov"},
	"china":        {"https://login.chinacloudapi.cn", "https://management.chinacloudapi.cn", "core.chinacloudapi.cn", publicAudience + "China"},
}

var environmentAliases = map[string]string{"": publicCloud, "global": publicCloud, "usgovernmentl4": "usgovernment"}

func (a *account) findEnvironment(ctx context.Context) (environment, error) {
	if a.metadataHost == "" {
		return environments[a.environment], nil
	}
	var described struct {
		ResourceManager string
		Authentication  struct{ LoginEndpoint string }
		Suffixes        struct{ Storage string }
	}
	err := fetchJSON(ctx, a.http(), http.MethodGet, "https://"+a.metadataHost+"/metadata/endpoints?api-version=2022-09-01", nil, &described)
	if err != nil {
		return environment{}, fmt.Errorf("asking metadata_host %q: %w", a.metadataHost, err)
	}
	if described.Suffixes.Storage == "" {
		return environment{}, fmt.Errorf("metadata_host %q names no storage suffix", a.metadataHost)
	}
	return environment{described.Authentication.LoginEndpoint, strings.TrimRight(described.ResourceManager, "/"), described.Suffixes.Storage, publicAudience}, nil
}

func bearer(token string) http.Header { return http.Header{"Authorization": {"Bearer " + token}} }

// fetchJSON makes a request that changes nothing, with retries.
func fetchJSON[T any](ctx context.Context, client *http.Client, method, address string, header http.Header, into *T) error {
	request, err := http.NewRequestWithContext(ctx, method, address, nil)
	if err != nil {
		return rest.Classify(err)
	}
	if header != nil {
		request.Header = header
	}
	_, err = rest.Retry(ctx, func() error {
		answer, err := client.Do(request)
		if err != nil {
			return rest.Classify(err)
		}
		defer answer.Body.Close()
		if answer.StatusCode == http.StatusOK {
			return rest.Classify(json.NewDecoder(answer.Body).Decode(into))
		}
		var failure struct{ Error struct{ Message string } }
		_ = json.NewDecoder(answer.Body).Decode(&failure) // The status is enough.
		return &rest.StatusError{Status: answer.StatusCode, Detail: cmp.Or(failure.Error.Message, http.StatusText(answer.StatusCode))}
	})
	return err
}
