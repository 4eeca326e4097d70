package s3

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// deniedCodes are the refusals that DynamoDB, STS and S3 send with status 400.
var deniedCodes = []string{
	"AccessDenied", "AccessDeniedException", "UnrecognizedClientException", "InvalidSignatureException",
	"ExpiredToken", "ExpiredTokenException", "InvalidToken", "InvalidIdentityToken", "MissingAuthenticationTokenException",
}

// failure says what could not be done, and wraps the backend's word for why.
func failure(action string, err error) error {
	code := errorCode(err)
	status := statusOf(err)
	detail := err.Error()
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		detail = strings.TrimSuffix(code+": "+api.ErrorMessage(), ": ")
	}
	cause := backend.CauseOf(status)
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("cannot %s: %w", action, context.Canceled)
	case code == "NoSuchBucket", code == "ResourceNotFoundException":
		cause = backend.ErrNoContainer
	case slices.Contains(deniedCodes, code):
		cause = backend.ErrDenied
	case timedOut(err), code == "RequestTimeout":
		cause = backend.ErrTimeout
	case is[*smithyhttp.RequestSendError](err), is[*net.OpError](err), errors.Is(err, io.ErrUnexpectedEOF):
		cause = backend.ErrUnreachable
	case (status == http.StatusMovedPermanently || code == "AuthorizationHeaderMalformed") && bucketRegion(err) != "":
		return fmt.Errorf("cannot %s: the bucket is in another region; set region=%s", action, bucketRegion(err))
	case cause == nil:
		return fmt.Errorf("cannot %s: %w", action, err)
	}
	return fmt.Errorf("cannot %s: %w (%s)", action, cause, detail)
}

func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

func timedOut(err error) bool {
	network, ok := errors.AsType[net.Error](err)
	return (ok && network.Timeout()) || errors.Is(err, context.DeadlineExceeded)
}

func errorCode(err error) string {
	if api, ok := errors.AsType[smithy.APIError](err); ok {
		return api.ErrorCode()
	}
	return ""
}

func responseOf(err error) http.Response {
	if failed, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && failed.Response != nil && failed.Response.Response != nil {
		return *failed.Response.Response
	}
	return http.Response{}
}

func statusOf(err error) int        { return responseOf(err).StatusCode }
func bucketRegion(err error) string { return responseOf(err).Header.Get("X-Amz-Bucket-Region") }

// conditionFailed covers S3's answers to a lost race, and DynamoDB's.
func conditionFailed(err error) bool {
	return statusOf(err) == http.StatusPreconditionFailed ||
		slices.Contains([]string{"ConditionalRequestConflict", "OperationAborted", "NoSuchKey", "ConditionalCheckFailedException"}, errorCode(err))
}

// conditionUnsupported recognises a compatible store that has no conditional requests.
func conditionUnsupported(err error) bool {
	if statusOf(err) == http.StatusNotImplemented || errorCode(err) == "NotImplemented" {
		return true
	}
	if statusOf(err) != http.StatusBadRequest {
		return false
	}
	text := strings.ToLower(err.Error())
	return strings.Contains(text, "if-match") || strings.Contains(text, "if-none-match") || strings.Contains(text, "conditional")
}

// mostRechecks bounds the loops that look again after a race or a lost answer.
const mostRechecks = 4

func pause(ctx context.Context, attempt int) error {
	return backoff.Pause(ctx, backoff.Usual.Delay(attempt))
}
