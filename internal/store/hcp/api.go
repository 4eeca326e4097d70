package hcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strconv"
	"sync"
	"time"

	tfe "github.com/hashicorp/go-tfe"
	svchost "github.com/hashicorp/terraform-svchost"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

const pageSize = 100

var rateLimitPauses = backoff.Policy{Attempts: 8, First: 25 * time.Millisecond, Longest: 30 * time.Second}

// api is one host's. It connects on first use, and is safe for concurrent use.
type api struct {
	host       svchost.Hostname
	settings   *backend.Settings
	blockToken string

	mu     sync.Mutex
	client *tfe.Client
	// http is the one below client.
	http *http.Client
}

// try makes an exchange, waits out the rate limit, and names the cause of a failure.
func (a *api) try(ctx context.Context, exchange func() error) error {
	return rateLimitPauses.Do(ctx, isRateLimit, func() error {
		err := exchange()
		if limit, ok := errors.AsType[*rateLimitError](err); ok {
			return limit
		}
		refusal, ok := errors.AsType[*rest.StatusError](err)
		switch {
		case !ok:
			return rest.Classify(err)
		case refusal.Status == http.StatusUnauthorized:
			return fmt.Errorf("%w: the token for %s has expired or is not valid; run `terraform login %[2]s`", refusal, a.host)
		}
		return refusal
	})
}

// send makes a request that is not repeated if its answer is lost. answer is nil, an io.Writer, or a place for JSON.
func (a *api) send(ctx context.Context, method, path string, body, answer any) error {
	client, err := a.connect(ctx)
	if err != nil {
		return err
	}
	return a.try(ctx, func() error {
		request, err := client.NewRequest(method, path, body)
		if err != nil {
			return err
		}
		err = request.DoJSON(ctx, answer)
		if errors.As(err, new(*json.SyntaxError)) {
			return fmt.Errorf("the answer of %s is not JSON: %w", a.host, err)
		}
		return err
	})
}

func (a *api) get(ctx context.Context, path string, query url.Values, answer any) error {
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	_, err := rest.Retry(ctx, func() error { return a.send(ctx, http.MethodGet, path, nil, answer) })
	return err
}

// transfer moves a state's content to or from a URL that the API gave, so it is connected. go-tfe would reorder a signed query.
func (a *api) transfer(ctx context.Context, method, address string, content []byte) (answer []byte, err error) {
	_, err = rest.Retry(ctx, func() error {
		return a.try(ctx, func() (err error) {
			answer, err = exchange(ctx, a.http, method, address, content)
			return err
		})
	})
	return answer, err
}

func exchange(ctx context.Context, client *http.Client, method, address string, content []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(content))
	if err != nil {
		return nil, errors.New("the server gave a malformed URL")
	}
	if content != nil {
		request.Header.Set("Content-Type", "application/octet-stream")
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body) // The transport has bounded it.
}

// list reads every page. An error comes with what was found before it.
func list[T any](ctx context.Context, a *api, path string, filter url.Values) ([]T, error) {
	query := url.Values{"page[size]": {strconv.Itoa(pageSize)}}
	maps.Copy(query, filter)
	var all []T
	for number := 1; ; number++ {
		var page struct {
			Data *[]T
			Meta struct{ Pagination tfe.Pagination }
		}
		query.Set("page[number]", strconv.Itoa(number))
		if err := a.get(ctx, path, query, &page); err != nil {
			return all, err
		}
		if page.Data == nil {
			return all, fmt.Errorf("the answer of %s is not a list", a.host)
		}
		all = append(all, *page.Data...)
		paging := page.Meta.Pagination
		if paging.NextPage == 0 && paging.TotalPages <= number {
			return all, nil
		}
		if paging.CurrentPage != number {
			return all, fmt.Errorf("%s gave page %d of a list in place of page %d", a.host, paging.CurrentPage, number)
		}
	}
}

func isNotFound(err error) bool { return rest.Status(err) == http.StatusNotFound }

// deniedIfHidden explains a 404 for something that is known to exist.
func deniedIfHidden(err error) error {
	if isNotFound(err) {
		return fmt.Errorf("%w: the token lacks the permission (%s)", backend.ErrDenied, err.Error())
	}
	return err
}
