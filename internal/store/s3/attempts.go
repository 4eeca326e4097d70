package s3

import (
	"net/http"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// attemptWatcher watches every attempt of a request. The SDK reports only the last,
// which a server may refuse just because an earlier one took effect.
type attemptWatcher struct {
	client        aws.HTTPClient
	mayHaveLanded bool
}

func (w *attemptWatcher) onS3(o *s3.Options) {
	w.client = o.HTTPClient
	o.HTTPClient = w
}

func (w *attemptWatcher) onDynamoDB(o *dynamodb.Options) {
	w.client = o.HTTPClient
	o.HTTPClient = w
}

func (w *attemptWatcher) Do(request *http.Request) (*http.Response, error) {
	response, err := w.client.Do(request)
	if err != nil {
		w.mayHaveLanded = w.mayHaveLanded || !rest.NeverSent(err)
	} else if code := response.StatusCode; code < 300 || (code >= 500 && code != http.StatusNotImplemented) {
		w.mayHaveLanded = true
	}
	return response, err
}
