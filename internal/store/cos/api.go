package cos

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common"
	tcerrors "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/errors"
	tchttp "github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/http"
	"github.com/tencentcloud/tencentcloud-sdk-go/tencentcloud/common/profile"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// apiVersion is that of both the Tag and the STS service.
const apiVersion = "2018-08-13"

// api reaches the services other than COS itself.
type api struct {
	region string
	// domain replaces tencentcloudapi.com, unless it is "".
	domain string
	client func() *http.Client
}

// action is one call of a service.
type action struct {
	service    string
	name       string
	parameters map[string]any
}

// call makes one attempt, and decodes the answer into result.
func (a api) call(ctx context.Context, signer keys, act action, result any) error {
	request := tchttp.NewCommonRequest(act.service, apiVersion, act.name)
	request.SetContext(ctx)
	if err := request.SetActionParameters(act.parameters); err != nil {
		return err
	}
	options := profile.NewClientProfile()
	options.Language = "en-US"
	options.DisableRegionBreaker = true // It would send the call to another region.
	options.HttpProfile.RootDomain = a.domain
	transport := &apiTransport{next: a.client().Transport}
	client := common.NewCommonClient(common.NewTokenCredential(signer.id, signer.secret, signer.token), a.region, options)
	err := client.WithHttpTransport(transport).Send(request, tchttp.NewCommonResponse())
	if transport.failure != nil {
		return transport.failure
	}
	refusal, ok := errors.AsType[*tcerrors.TencentCloudSDKError](err)
	if ok && !strings.HasPrefix(refusal.Code, "ClientError") {
		return &serviceError{code: refusal.Code, message: refusal.Message}
	}
	var answer struct{ Response json.RawMessage }
	if err != nil || json.Unmarshal(transport.body, &answer) != nil || json.Unmarshal(answer.Response, result) != nil {
		// The SDK's own error quotes the answer, which may hold keys.
		return fmt.Errorf("the %s service gave no readable answer to %s", act.service, act.name)
	}
	return nil
}

// apiTransport carries one call. It keeps the cause of a failure, which the SDK would turn into text.
type apiTransport struct {
	next    http.RoundTripper
	body    []byte
	failure error
}

func (t *apiTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	t.body, t.failure = exchange(t.next, request)
	if t.failure != nil {
		return nil, t.failure
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: io.NopCloser(bytes.NewReader(t.body))}, nil
}

// exchange returns the body of a successful answer. It follows no redirect.
func exchange(transport http.RoundTripper, request *http.Request) ([]byte, error) {
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, rest.Classify(&url.Error{Err: err}) // as a client would report it
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, &serviceError{status: response.StatusCode}
	}
	body, err := rest.ReadBody(response, response.Body)
	return body, rest.Classify(err)
}
