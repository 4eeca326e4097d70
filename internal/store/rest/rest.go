// Package rest is what the stores that speak HTTP share: time limits, retries, and the causes of failure.
package rest

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

const (
	answerLimit   = 30 * time.Second
	transferLimit = 15 * time.Minute
)

// Clients returns a maker of clients that use the backend's proxies and never wait for ever.
func Clients(s *backend.Settings) func() *http.Client {
	return func() *http.Client {
		return &http.Client{Timeout: transferLimit, Transport: &http.Transport{
			Proxy:                 Through(Proxies(s)),
			DialContext:           (&net.Dialer{Timeout: answerLimit}).DialContext,
			TLSHandshakeTimeout:   answerLimit,
			ResponseHeaderTimeout: answerLimit,
			IdleConnTimeout:       time.Minute,
			MaxIdleConnsPerHost:   backend.MostReadsAtOnce,
		}}
	}
}

// StatusError is an answer that is not a success.
type StatusError struct {
	Status int
	Detail string // free of credentials
}

func (e *StatusError) Error() string {
	text := fmt.Sprintf("HTTP %d %q", e.Status, e.Detail)
	if cause := e.Unwrap(); cause != nil {
		return fmt.Sprintf("%v (%s)", cause, text)
	}
	return text
}

func (e *StatusError) Unwrap() error { return backend.CauseOf(e.Status) }

// Status returns the HTTP status behind err, or 0.
func Status(err error) int {
	if answer, ok := errors.AsType[*StatusError](err); ok {
		return answer.Status
	}
	return 0
}

// Classify names the cause of a failed exchange. It drops the request's URL, which may hold a token.
func Classify(err error) error {
	request, failed := errors.AsType[*url.Error](err)
	if failed {
		err = request.Err
	}
	network, broke := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, context.Canceled), errors.Is(err, backend.ErrTimeout), errors.Is(err, backend.ErrUnreachable):
		return err
	case broke && network.Timeout():
		return fmt.Errorf("%w: %w", backend.ErrTimeout, err)
	case failed, broke, errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: %w", backend.ErrUnreachable, err)
	}
	return err
}

// Retry repeats a request, which must be idempotent or conditional, while its failure may pass.
// unsure means that a failed attempt may have taken effect, and so may be why a later one was refused.
func Retry(ctx context.Context, request func() error) (unsure bool, err error) {
	err = backoff.Usual.Do(ctx, transient, func() error {
		err := request()
		if err != nil && (transient(err) || ctx.Err() != nil) {
			unsure = true
		}
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) {
		err = Classify(err)
	}
	return unsure, err
}

func transient(err error) bool {
	if Untrusted(err) {
		return false
	}
	status := Status(err)
	return status >= http.StatusInternalServerError || status == http.StatusTooManyRequests ||
		errors.Is(err, backend.ErrTimeout) || errors.Is(err, backend.ErrUnreachable)
}

// NeverSent reports whether a request failed before any of it could reach the server.
func NeverSent(err error) bool {
	operation, ok := errors.AsType[*net.OpError](err)
	neverConnected := ok && (operation.Op == "dial" || operation.Op == "proxyconnect")
	return neverConnected || Untrusted(err)
}

// Untrusted reports whether the server's certificate was refused.
func Untrusted(err error) bool {
	_, ok := errors.AsType[*tls.CertificateVerificationError](err)
	return ok
}
