package hcp

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	tfe "github.com/hashicorp/go-tfe"
	"github.com/hashicorp/terraform-svchost/disco"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// connect finds the token and the API, once. A failure is not remembered.
func (a *api) connect(ctx context.Context) (*tfe.Client, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.client != nil {
		return a.client, nil
	}
	config, err := readHostConfig(a.settings, a.host)
	if err != nil {
		return nil, err
	}
	token, err := a.findToken(config)
	if err != nil {
		return nil, err
	}
	client := rest.Clients(a.settings)()
	carrier := transport{next: client.Transport, token: token}
	client.Transport = carrier
	base, err := a.discover(ctx, client, config)
	if err != nil {
		return nil, a.notConnected(err)
	}
	carrier.trusted = []string{originOf(base), "https://" + a.host.String()}
	greeter := carrier
	greeter.ctx = ctx
	client.Transport = greeter
	err = a.try(ctx, func() (err error) {
		// The transport puts the real token in the place of this one.
		a.client, err = tfe.NewClient(&tfe.Config{Address: originOf(base), BasePath: base.Path, Token: "none", HTTPClient: client})
		return err
	})
	if err != nil {
		return nil, a.notConnected(err)
	}
	client.Transport = carrier
	a.http = client
	return a.client, nil
}

// notConnected keeps a 404 from passing for the answer to the request that needed the connection.
func (a *api) notConnected(err error) error {
	if isNotFound(err) {
		return fmt.Errorf("%s does not offer the API of HCP Terraform (%s)", a.host, err.Error())
	}
	return fmt.Errorf("connecting to %s: %w", a.host, err)
}

// discover returns the API's URL. It fetches the host's document itself, because disco logs to
// the terminal, cannot be cancelled, and does not tell the cause of a failure.
func (a *api) discover(ctx context.Context, client *http.Client, config hostConfig) (*url.URL, error) {
	services := config.services
	if services == nil {
		var text []byte
		err := a.try(ctx, func() (err error) {
			text, err = exchange(ctx, client, http.MethodGet, "https://"+a.host.String()+"/.well-known/terraform.json", nil)
			return err
		})
		if err != nil {
			return nil, err
		}
		if err := json.Unmarshal(text, &services); err != nil {
			return nil, fmt.Errorf("its list of services is not JSON: %w", err)
		}
	}
	directory := disco.New()
	directory.ForceHostServices(a.host, services)
	var base *url.URL
	var err error
	for _, service := range []string{"state.v2", "tfe.v2.1", "tfe.v2"} { // The last one that is offered wins.
		found, failure := directory.DiscoverServiceURL(a.host, service)
		err = failure
		if failure == nil {
			base = found
		}
	}
	if base == nil {
		return nil, err
	}
	if config.services == nil && base.Scheme != "https" {
		return nil, fmt.Errorf("its API is at %s, where the token would travel unencrypted; to allow that, name it in a host block of the CLI configuration", originOf(base))
	}
	return base, nil
}
