package cos

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// The codes of the refusals that are part of the protocol.
const (
	codeNoObject     = "NoSuchKey"
	codeNoBucket     = "NoSuchBucket"
	codeObjectExists = "FileAlreadyExists"
	codeNoTag        = "ResourceNotFound.TagNonExist"
	codeTagExists    = "ResourceInUse.TagDuplicate"
)

// serviceError is a failure that COS, or the Tag or STS service, has reported.
type serviceError struct {
	// status is 0 for the Tag and STS services, which send every failure as HTTP 200.
	status  int
	code    string
	message string
}

func (e *serviceError) expired() bool {
	return e.code == "ExpiredToken" || e.code == "InvalidToken" || e.code == "AuthFailure.TokenFailure"
}

func (e *serviceError) rateLimited() bool {
	return e.status == http.StatusTooManyRequests || e.code == "SlowDown" || strings.HasPrefix(e.code, "RequestLimitExceeded")
}

// usualStatus is the one that other servers give for such a failure, by which rest tells its cause and whether to retry.
func (e *serviceError) usualStatus() int {
	family, _, _ := strings.Cut(e.code, ".")
	switch {
	case e.rateLimited():
		return http.StatusTooManyRequests
	case e.expired(), family == "AuthFailure", family == "UnauthorizedOperation":
		return http.StatusForbidden
	case e.status != 0:
		return e.status
	case family == "InternalError":
		return http.StatusInternalServerError
	case family == "ServiceUnavailable":
		return http.StatusServiceUnavailable
	}
	return http.StatusBadRequest
}

func (e *serviceError) Error() string {
	detail := fmt.Sprintf("%.80q: %.300q", e.code, e.message)
	if e.code == "" || e.code == "0" { // The SDK gives "0" to an answer in JSON that has no code.
		detail = fmt.Sprintf("HTTP %d", e.status)
	}
	cause := backend.CauseOf(e.usualStatus())
	switch {
	case e.code == codeNoBucket:
		return fmt.Sprintf("%v: there is no such bucket in that region (%s)", backend.ErrNoContainer, detail)
	case e.expired():
		return fmt.Sprintf("the security token has expired or is not valid (%s). Renew it", detail)
	case e.rateLimited():
		return fmt.Sprintf("Tencent Cloud is limiting the rate of requests (%s). Try again later", detail)
	case cause != nil:
		return fmt.Sprintf("%v (%s)", cause, detail)
	}
	return "Tencent Cloud answered " + detail
}

func (e *serviceError) Unwrap() error {
	if e.code == codeNoBucket {
		return backend.ErrNoContainer
	}
	return &rest.StatusError{Status: e.usualStatus(), Detail: e.code}
}

func hasCode(err error, code string) bool {
	failure, ok := errors.AsType[*serviceError](err)
	return ok && failure.code == code
}

// mayHaveActed reports whether a request that failed may still have taken effect.
func mayHaveActed(err error) bool {
	if err == nil || rest.NeverSent(err) || errors.As(err, new(*loginError)) {
		return false
	}
	failure, answered := errors.AsType[*serviceError](err)
	return !answered || failure.usualStatus() >= http.StatusInternalServerError
}
