package kubernetes

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

var errNotAnAPIServer = errors.New("the answer is not that of a Kubernetes API server")

// refusal is an answer that is not a success.
type refusal struct {
	status *rest.StatusError
	// missing is the kind of object that was not found, such as "secrets". A 404 from anything but an API server has none.
	missing string
	pause   time.Duration
}

func newRefusal(response *http.Response, body []byte) error {
	var status struct {
		Message string
		Details struct{ Kind string }
	}
	_ = json.Unmarshal(body, &status) // A proxy may answer in any form.
	seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
	r := &refusal{
		status: &rest.StatusError{Status: response.StatusCode, Detail: cmp.Or(status.Message, http.StatusText(response.StatusCode))},
		pause:  time.Duration(seconds) * time.Second,
	}
	if response.StatusCode == http.StatusNotFound {
		r.missing = status.Details.Kind
	}
	if r.missing == "namespaces" {
		return fmt.Errorf("%w (%w)", backend.ErrNoContainer, r)
	}
	return r
}

func (r *refusal) Error() string {
	switch r.status.Status {
	case http.StatusUnauthorized:
		return r.status.Error() + ": the credentials are missing, wrong or expired"
	case http.StatusTooManyRequests:
		return "the cluster is limiting the rate of requests (" + r.status.Error() + ")"
	}
	return r.status.Error()
}

func (r *refusal) Unwrap() error { return r.status }

// RetryAfter implements backoff.Delayer.
func (r *refusal) RetryAfter() time.Duration { return r.pause }

func isMissing(err error, kind kind) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && r.missing == kind.plural
}

// isOutdated reports that a request was refused because the object is no longer as it was read.
func isOutdated(err error, kind kind) bool {
	return rest.Status(err) == http.StatusConflict || isMissing(err, kind)
}

// transportFailure tells a plugin that gave no credentials from a server that gave no answer.
func transportFailure(err error) error {
	failed, ok := errors.AsType[*url.Error](err)
	if ok && strings.HasPrefix(failed.Err.Error(), "getting credentials: ") { // client-go has no type for it.
		return fmt.Errorf("%w: %w", backend.ErrDenied, failed.Err)
	}
	return rest.Classify(err)
}
