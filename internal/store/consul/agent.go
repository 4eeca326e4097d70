package consul

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/consul/api"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const requestLimit = 30 * time.Second // No value is larger than a chunk.

// agent makes requests, and names the cause of each failure.
type agent struct {
	config *api.Config
	client func() (*api.Client, error)
}

func newAgent(config *api.Config) *agent {
	return &agent{config, sync.OnceValues(func() (*api.Client, error) {
		filled := *config
		client, err := api.NewClient(&filled)
		if err == nil {
			filled.HttpClient.Timeout = requestLimit
			filled.HttpClient.Transport = statusErrors{filled.HttpClient.Transport}
		}
		return client, err
	})}
}

// statusErrors keeps the status of a refusal, which the client drops for transactions.
type statusErrors struct{ next http.RoundTripper }

func (s statusErrors) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := s.next.RoundTrip(request)
	if err != nil || response.StatusCode < 400 || response.StatusCode == http.StatusNotFound || response.StatusCode == http.StatusConflict {
		return response, err
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1024)) // The status is enough.
	return nil, api.StatusError{Code: response.StatusCode, Body: strings.Join(strings.Fields(string(body)), " ")}
}

func consistent(ctx context.Context) *api.QueryOptions {
	return (&api.QueryOptions{RequireConsistent: true}).WithContext(ctx)
}

func writing(ctx context.Context) *api.WriteOptions { return new(api.WriteOptions).WithContext(ctx) }

// once makes a request that must not be repeated.
func (a *agent) once(request func(*api.Client) error) error {
	client, err := a.client()
	if err == nil {
		err = request(client)
	}
	return a.explain(err)
}

// retry repeats a request, with backoff, while Consul cannot be reached.
func (a *agent) retry(ctx context.Context, request func(*api.Client) error) error {
	return backoff.Usual.Do(ctx, backend.Unreachable, func() error { return a.once(request) })
}

// get returns nil if the key does not exist.
func (a *agent) get(ctx context.Context, key string) (pair *api.KVPair, err error) {
	err = a.retry(ctx, func(client *api.Client) (err error) {
		var meta *api.QueryMeta
		pair, meta, err = client.KV().Get(key, consistent(ctx))
		if err == nil && pair == nil && meta.LastIndex == 0 {
			return errors.New("the answer, 404, did not come from Consul; check the address")
		}
		return err
	})
	return pair, err
}

// rolledBack is a transaction of which nothing was applied, because op failed.
type rolledBack struct {
	op     *api.KVTxnOp
	reason string
}

func (e *rolledBack) Error() string { return e.reason }

// failedAt reports whether err is the refusal of an operation with the given verb.
func failedAt(err error, verb api.KVOp) bool {
	var refusal *rolledBack
	return errors.As(err, &refusal) && refusal.op.Verb == verb
}

func transact(ctx context.Context, client *api.Client, ops ...*api.KVTxnOp) ([]*api.KVPair, error) {
	ok, response, _, err := client.KV().Txn(ops, consistent(ctx))
	if err != nil {
		return nil, err
	}
	if ok {
		return response.Results, nil
	}
	for _, failure := range response.Errors {
		if failure.OpIndex >= 0 && failure.OpIndex < len(ops) {
			return nil, &rolledBack{ops[failure.OpIndex], failure.What}
		}
	}
	return nil, errors.New("a transaction was refused with no reason")
}

func (a *agent) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	var status api.StatusError
	text := err.Error()
	if errors.As(err, &status) {
		text = status.Error()
	}
	var network net.Error
	cause := backend.CauseOf(status.Code)
	switch {
	case strings.Contains(text, "Permission denied"), strings.Contains(text, "ACL not found"):
		cause = backend.ErrDenied
	case errors.As(err, new(*rolledBack)):
		return err
	case strings.Contains(text, "No path to datacenter"):
		cause = backend.ErrNoContainer
	case errors.Is(cause, backend.ErrTimeout), errors.As(err, &network) && network.Timeout():
		cause = backend.ErrTimeout
	case status.Code >= 500, status.Code == http.StatusTooManyRequests, errors.Is(err, io.ErrUnexpectedEOF),
		status.Code == 0 && network != nil && !rest.Untrusted(err):
		cause = backend.ErrUnreachable
	case cause == nil:
		cause = errors.New("the request failed")
	}
	return fmt.Errorf("the Consul agent at %s: %w: %s", a.config.Address, cause, a.mask(text))
}

// mask hides the credentials that a server or proxy may have repeated.
func (a *agent) mask(text string) string {
	secrets := []string{a.config.Token}
	if auth := a.config.HttpAuth; auth != nil {
		secrets = append(secrets, auth.Password)
	}
	for _, secret := range secrets {
		if secret != "" {
			text = strings.ReplaceAll(text, secret, "***")
		}
	}
	return text
}
