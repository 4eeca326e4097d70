package kubernetes

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	kuberest "k8s.io/client-go/rest"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// requestLimit is above the minute after which an API server gives up by itself.
const requestLimit = 90 * time.Second

// api is one namespace of one cluster.
type api struct {
	server    *url.URL
	namespace string
	client    func() (*http.Client, error)
}

func newAPI(config *kuberest.Config, namespace string) (*api, error) {
	server, err := serverOf(config)
	if err != nil {
		return nil, err
	}
	client := sync.OnceValues(func() (*http.Client, error) { return newClient(config) })
	return &api{server: server, namespace: namespace, client: client}, nil
}

func newClient(config *kuberest.Config) (*http.Client, error) {
	config.UserAgent = "tfsurgeon"
	config.DisableCompression = true // Only rest.ReadBody may expand an answer.
	transport, err := kuberest.TransportFor(config)
	if err != nil {
		return nil, fmt.Errorf("cannot use the cluster's credentials: %w", err)
	}
	// The transport would sign a redirected request too, wherever it went.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &http.Client{Transport: transport, Timeout: requestLimit, CheckRedirect: stay}, nil
}

// request is one call, below the server's address.
type request struct {
	method string
	path   string
	query  url.Values
	body   any
	// metadataOnly asks for a list without the content of its Secrets.
	metadataOnly bool
}

// asTrial has the server check the request, with its permissions and quotas, and store nothing.
func (r request) asTrial() request {
	if options, ok := r.body.(deleteOptions); ok { // The server ignores the query of a deletion that has a body.
		options.DryRun = []string{"All"}
		r.body = options
	}
	r.query = url.Values{"dryRun": {"All"}}
	return r
}

// call repeats a request as rest.Retry does. answer may be nil.
func (a *api) call(ctx context.Context, r request, answer any) (unsure bool, err error) {
	var body []byte
	if r.body != nil {
		body, err = json.Marshal(r.body)
		if err != nil {
			return false, err
		}
	}
	return rest.Retry(ctx, func() error { return a.exchange(ctx, r, body, answer) })
}

func (a *api) exchange(ctx context.Context, r request, body []byte, answer any) error {
	client, err := a.client()
	if err != nil {
		return err
	}
	address := a.server.JoinPath(r.path)
	address.RawQuery = r.query.Encode()
	outgoing, err := http.NewRequestWithContext(ctx, r.method, address.String(), bytes.NewReader(body))
	if err != nil {
		return err
	}
	outgoing.Header.Set("Content-Type", "application/json")
	outgoing.Header.Set("Accept", "application/json")
	if r.metadataOnly {
		outgoing.Header.Set("Accept", "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json")
	}
	response, err := client.Do(outgoing)
	if err != nil {
		return transportFailure(err)
	}
	defer response.Body.Close()
	text, err := rest.ReadBody(response, response.Body)
	if err != nil {
		return rest.Classify(err)
	}
	if response.StatusCode >= http.StatusMultipleChoices {
		return newRefusal(response, text)
	}
	if answer != nil && json.Unmarshal(text, answer) != nil {
		return errNotAnAPIServer
	}
	return nil
}
