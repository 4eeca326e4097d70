package s3

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"

	"github.com/tfsurgeon/tfsurgeon/internal/store/awsaccess"
)

// preempted returns from a write late, as on a busy machine.
type preempted struct{ net.Conn }

func (c preempted) Write(p []byte) (int, error) {
	defer time.Sleep(50 * time.Millisecond)
	return c.Conn.Write(p)
}

func testAnswerThatOvertakesItsRequest(t *testing.T, c *cloud) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(200 * time.Millisecond)
		_, _ = io.WriteString(w, `{"TableNames":["locks"]}`)
	}))
	defer server.Close()
	clients, err := c.site(t).open("max_retries=0&endpoints.dynamodb=" + server.URL).connect(t.Context())
	must(t, err)

	tables, err := clients.dynamodb.ListTables(t.Context(), nil, func(o *dynamodb.Options) {
		client := o.HTTPClient.(awsaccess.BodiesWithoutWriteTo)
		client.HTTPClient = client.HTTPClient.(*awshttp.BuildableClient).WithTransportOptions(func(transport *http.Transport) {
			dial := transport.DialContext
			transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := dial(ctx, network, address)
				return preempted{conn}, err
			}
		})
		o.HTTPClient = client
	})
	if err != nil || len(tables.TableNames) != 1 {
		t.Errorf("%+v, %v", tables, err)
	}
}
