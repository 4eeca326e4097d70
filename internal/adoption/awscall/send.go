package awscall

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// whileThrottled is patient, since the provider's own reads draw on the same quota.
var whileThrottled = backoff.Policy{Attempts: 8, First: 200 * time.Millisecond, Longest: 10 * time.Second}

var errThrottled = errors.New("too many requests")

// send repeats a request while its failure may pass, and gives the body of the answer.
func (c *Client) send(ctx context.Context, api string, r request) (body []byte, err error) {
	isThrottled := func(err error) bool { return errors.Is(err, errThrottled) }
	err = whileThrottled.Do(ctx, isThrottled, func() error {
		_, err := rest.Retry(ctx, func() (err error) {
			body, err = c.sendOnce(ctx, api, r)
			return err
		})
		return err
	})
	return body, err
}

func (c *Client) sendOnce(ctx context.Context, name string, r request) ([]byte, error) {
	credentials, err := c.credentials.Retrieve(ctx)
	if err != nil {
		return nil, signInFailure(err)
	}
	at := c.endpoints[name]
	signed, err := http.NewRequestWithContext(ctx, r.method, at.url+r.path, bytes.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	signed.URL.RawQuery = r.query.Encode()
	signed.Header = r.header.Clone()
	api := known.APIs()[name]
	digest := sha256.Sum256(r.body)
	err = v4.NewSigner().SignHTTP(ctx, credentials, signed, hex.EncodeToString(digest[:]), cmp.Or(api.SigningName, api.Prefix), at.region, time.Now())
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(signed)
	if err != nil {
		return nil, rest.Classify(err)
	}
	defer response.Body.Close()
	body, err := rest.ReadBody(response, response.Body)
	if err != nil {
		return nil, rest.Classify(err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response, body, credentials)
	}
	return body, nil
}

// refusal is a *rest.StatusError only where another try may help.
func refusal(response *http.Response, body []byte, credentials aws.Credentials) error {
	status := response.StatusCode
	code, message := readRefusal(response.Header.Get("X-Amzn-Errortype"), body)
	detail := withoutSecrets(strings.Trim(code+": "+message, ": "), credentials)
	detail = cmp.Or(detail, http.StatusText(status))
	_, isThrottled := retry.DefaultThrottleErrorCodes[code]
	// AWS gives each of its own faults a code. An emulator that lacks an operation gives none.
	isFaultOfAWS := status == http.StatusInternalServerError && code != ""
	switch {
	case isThrottled, status == http.StatusTooManyRequests:
		return fmt.Errorf("%w (%s)", errThrottled, detail)
	case isFaultOfAWS, status >= http.StatusBadGateway:
		return &rest.StatusError{Status: status, Detail: detail}
	}
	return fmt.Errorf("HTTP %d, %s", status, detail)
}
