package awscall

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
)

const account = "123456789012"

type answer struct {
	status int
	body   string
}

// cloud answers STS by itself, and every other request with the next of its answers.
type cloud struct {
	url string
	env map[string]string

	mu      sync.Mutex
	answers []answer
	// requests are spelled "METHOD URI TARGET BODY", and signers "KEY REGION SERVICE".
	requests, signers []string
}

func newCloud(t *testing.T, answers ...answer) *cloud {
	c := &cloud{answers: answers}
	server := httptest.NewServer(c)
	t.Cleanup(server.Close)
	c.url = server.URL
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	c.env = map[string]string{
		"AWS_ACCESS_KEY_ID": "ENVKEY", "AWS_SECRET_ACCESS_KEY": "env-secret", "AWS_SESSION_TOKEN": "env-token",
		"AWS_ENDPOINT_URL": c.url, "AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CONFIG_FILE": filepath.Join(t.TempDir(), "config"), "AWS_SHARED_CREDENTIALS_FILE": filepath.Join(t.TempDir(), "credentials"),
	}
	return c
}

func (c *cloud) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	scope := strings.Split(credential, "/")
	form, _ := url.ParseQuery(string(body))
	switch form.Get("Action") {
	case "GetCallerIdentity":
		fmt.Fprintf(w, "<R><GetCallerIdentityResult><Account>%s</Account></GetCallerIdentityResult></R>", account)
	case "AssumeRole":
		fmt.Fprintf(w, `<R><AssumeRoleResult><Credentials><AccessKeyId>%s-%s</AccessKeyId><SecretAccessKey>s</SecretAccessKey>
			<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration></Credentials></AssumeRoleResult></R>`,
			scope[0], filepath.Base(form.Get("RoleArn")))
	default:
		c.requests = append(c.requests, strings.Join(strings.Fields(r.Method+" "+r.RequestURI+" "+r.Header.Get("X-Amz-Target")+" "+string(body)), " "))
		c.signers = append(c.signers, scope[0]+" "+scope[2]+" "+scope[3])
		next := c.answers[min(len(c.requests), len(c.answers))-1]
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(next.status)
		fmt.Fprint(w, next.body)
	}
}

func (c *cloud) provider(block string) Provider {
	return Provider{
		Setup:  providercall.Setup{Block: json.RawMessage(block), Env: c.env},
		Region: "eu-west-1", Account: func() (string, error) { return account, nil },
	}
}

// list gives the first import ID of each item.
func (c *cloud) list(t *testing.T, block, resourceType string) (ids []string, err error) {
	client, err := Open(t.Context(), c.provider(block), "")
	if err != nil {
		t.Fatal(err)
	}
	route := &known.Calls()[resourceType][0]
	scope := client.Scope([]byte(`{"parent":{"name":"a/b c"}}`))
	err = client.List(t.Context(), route, scope, func(items []jsonspan.Value) error {
		for _, item := range items {
			id, _ := route.IDs[0].Fill(jsonspan.Style{}.SetKey(scope, "item", item))
			ids = append(ids, id)
		}
		return nil
	})
	return ids, err
}

func TestEachProtocolTurnsItsPages(t *testing.T) {
	const stream = "arn:aws:firehose:eu-west-1:123456789012:deliverystream/"
	for _, test := range []struct{ resourceType, first, second, ids, lastRequest, signer string }{
		{
			"aws_iam_group",
			`<ListGroupsResponse><ListGroupsResult><Groups><member><GroupName>a</GroupName></member><member><GroupName>b&amp;</GroupName></member></Groups>
			<Marker>m+1</Marker></ListGroupsResult></ListGroupsResponse>`,
			`<ListGroupsResponse><ListGroupsResult><Groups><member><GroupName>c</GroupName></member></Groups></ListGroupsResult></ListGroupsResponse>`,
			"a,b&,c", "POST / Action=ListGroups&Marker=m%2B1&Version=2010-05-08", "ENVKEY us-east-1 iam",
		},
		{
			"aws_flow_log",
			`<DescribeFlowLogsResponse><flowLogSet/><nextToken>n</nextToken></DescribeFlowLogsResponse>`,
			`<DescribeFlowLogsResponse><flowLogSet><item><flowLogId>fl-1</flowLogId></item></flowLogSet></DescribeFlowLogsResponse>`,
			"fl-1", "POST / Action=DescribeFlowLogs&NextToken=n&Version=2016-11-15", "ENVKEY eu-west-1 ec2",
		},
		{
			"aws_kinesis_firehose_delivery_stream",
			`{"DeliveryStreamNames":["a","b"],"HasMoreDeliveryStreams":true}`, `{"DeliveryStreamNames":["c"],"HasMoreDeliveryStreams":false}`,
			stream + "a," + stream + "b," + stream + "c",
			`POST / Firehose_20150804.ListDeliveryStreams {"ExclusiveStartDeliveryStreamName":"b"}`, "ENVKEY eu-west-1 firehose",
		},
		{
			"aws_eks_addon", `{"addons":["a"],"nextToken":"n 1"}`, `{"addons":["b"],"nextToken":null}`,
			"a/b c:a,a/b c:b", "GET /clusters/a%2Fb%20c/addons?nextToken=n%201", "ENVKEY eu-west-1 eks",
		},
		{
			"aws_codeartifact_repository", `{"nextToken":"n"}`, `{"repositories":[{"arn":"a"}]}`,
			"a", "POST /v1/repositories?next-token=n {}", "ENVKEY eu-west-1 codeartifact",
		},
		{
			"aws_cloudfront_cache_policy", `<CachePolicyList><NextMarker>m</NextMarker></CachePolicyList>`,
			`<CachePolicyList><Items><CachePolicySummary><CachePolicy><Id>a</Id></CachePolicy></CachePolicySummary></Items></CachePolicyList>`,
			"a", "GET /2020-05-31/cache-policy?Marker=m&Type=custom", "ENVKEY us-east-1 cloudfront",
		},
	} {
		t.Run(test.resourceType, func(t *testing.T) {
			c := newCloud(t, answer{200, test.first}, answer{200, test.second})
			ids, err := c.list(t, `{}`, test.resourceType)
			if err != nil || strings.Join(ids, ",") != test.ids {
				t.Fatalf("%q, %v", ids, err)
			}
			if c.requests[1] != test.lastRequest || c.signers[1] != test.signer {
				t.Errorf("%q, signed by %q", c.requests, c.signers)
			}
		})
	}
}

func TestOnlyAFailureThatMayPassIsTriedAgain(t *testing.T) {
	empty := answer{200, `{}`}
	for _, test := range []struct {
		first    answer
		requests int
		says     string
	}{
		{answer{400, `{"__type":"com.amazon#ThrottlingException"}`}, 2, ""},
		{answer{500, `{"__type":"InternalFailure"}`}, 2, ""},
		{answer{503, ``}, 2, ""},
		{answer{500, `<html>not implemented</html>`}, 1, "HTTP 500"},
		{answer{404, ``}, 1, "HTTP 404"},
		{answer{307, ``}, 1, "HTTP 307"},
		{answer{403, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>no</Message></Error></ErrorResponse>`}, 1, "AccessDenied: no"},
		{answer{403, `{"__type":"Bad","message":"ENVKEY, env-token\nThe canonical string"}`}, 1, "Bad: (sensitive), (sensitive)."},
		{answer{200, `<html>Sign in to the proxy</html>`}, 1, "not in the form"},
	} {
		c := newCloud(t, test.first, empty)
		_, err := c.list(t, `{}`, "aws_kinesis_stream")
		if len(c.requests) != test.requests || (err == nil) != (test.says == "") || !strings.Contains(fmt.Sprintf("%v.", err), test.says) {
			t.Errorf("%v: %d requests, %v", test.first, len(c.requests), err)
		}
	}
}

func TestAnAnswerThatIsNoWholeListFails(t *testing.T) {
	for _, test := range []struct{ resourceType, body string }{
		{"aws_kinesis_stream", `{"NextToken":"again"}`},
		{"aws_key_pair", `<html><body>Sign in</body></html>`},
		{"aws_iam_group", `<ListUsersResponse><ListUsersResult/></ListUsersResponse>`},
	} {
		if _, err := newCloud(t, answer{200, test.body}).list(t, `{}`, test.resourceType); err == nil {
			t.Errorf("%s passed for a list", test.body)
		}
	}
}

func TestItSignsAsTheProviderBlockSays(t *testing.T) {
	const role = `{"role_arn":"arn:aws:iam::123456789012:role/%s","duration":null}`
	for block, key := range map[string]string{
		`{"access_key":"BLOCKKEY","secret_key":"s","profile":null,"assume_role":[]}`: "BLOCKKEY",
		`{"profile":"work"}`: "PROFILEKEY",
		fmt.Sprintf(`{"assume_role":[`+role+","+role+`]}`, "hub", "spoke"): "ENVKEY-hub-spoke",
	} {
		c := newCloud(t, answer{200, `{}`})
		write(t, c.env["AWS_SHARED_CREDENTIALS_FILE"], "[work]\naws_access_key_id = PROFILEKEY\naws_secret_access_key = s\n")
		_, err := c.list(t, block, "aws_kinesis_stream")
		if err != nil || !slices.Equal(c.signers, []string{key + " eu-west-1 kinesis"}) {
			t.Errorf("%s: %q, %v", block, c.signers, err)
		}
	}
}

func write(t *testing.T, path, text string) {
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// No request goes to these endpoints. Only STS is called.
func TestEndpointsAreTheProviders(t *testing.T) {
	const profile = "[default]\nendpoint_url = http://profile.test\nservices = own\n[services own]\ncloudwatch_logs =\n  endpoint_url = http://services.test\n"
	type env = map[string]string
	for _, test := range []struct {
		block, region, profile string
		env                    env
		api, want              string
	}{
		{api: "logs", want: "https://logs.eu-west-1.amazonaws.com"},
		{region: "cn-north-1", api: "logs", want: "https://logs.cn-north-1.amazonaws.com.cn"},
		{region: "us-gov-east-1", api: "iam", want: "https://iam.us-gov.amazonaws.com"},
		{region: "us-east-2", profile: "[default]\nuse_fips_endpoint = true\n", api: "eks", want: "https://fips.eks.us-east-2.amazonaws.com"},
		{block: `"cloudwatchlogs":"http://block.test/"`, env: env{"AWS_ENDPOINT_URL_CLOUDWATCH_LOGS": "http://own.test"}, api: "logs", want: "http://block.test"},
		{env: env{"AWS_ENDPOINT_URL_CLOUDWATCH_LOGS": "http://own.test", "AWS_ENDPOINT_URL": "http://all.test"}, api: "logs", want: "http://own.test"},
		{env: env{"TF_AWS_IAM_ENDPOINT": "http://old.test", "AWS_ENDPOINT_URL": "http://all.test"}, api: "iam", want: "http://old.test"},
		{env: env{"AWS_ENDPOINT_URL": "http://all.test"}, profile: profile, api: "logs", want: "http://all.test"},
		{profile: profile, api: "logs", want: "http://services.test"},
		{profile: profile, api: "ec2", want: "http://profile.test"},
		{env: env{"AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "true"}, profile: profile, api: "ec2", want: "https://ec2.eu-west-1.amazonaws.com"},
	} {
		c := newCloud(t)
		delete(c.env, "AWS_ENDPOINT_URL")
		for name, value := range test.env {
			c.env[name] = value
		}
		write(t, c.env["AWS_CONFIG_FILE"], test.profile)
		client, err := Open(t.Context(), c.provider(fmt.Sprintf(`{"endpoints":[{"sts":%q,"ec2":null},{%s}]}`, c.url, test.block)), test.region)
		if err != nil {
			t.Errorf("%+v: %v", test, err)
		} else if got := client.endpoints[test.api].url; got != test.want {
			t.Errorf("%+v: %s", test, got)
		}
	}
}

func TestItRefusesWhatItCannotMatch(t *testing.T) {
	for _, test := range []struct{ block, region, account, says string }{
		{`{}`, "", "999999999999", "uses account 999999999999"},
		{`{}`, "", "", "cannot tell which account"},
		{`{}`, "us-iso-east-1", account, "us-iso-east-1"},
		{`{"use_dualstack_endpoint":true}`, "", account, "use_dualstack_endpoint"},
		{`{"later_setting":"hunter2"}`, "", account, "later_setting"},
		{`{"endpoints":[{"ec2":"http://a.test"},{"ec2":"http://b.test"}]}`, "", account, "two endpoints for ec2"},
	} {
		provider := newCloud(t).provider(test.block)
		provider.Account = func() (string, error) { return test.account, nil }
		_, err := Open(t.Context(), provider, test.region)
		if err == nil || !strings.Contains(err.Error(), test.says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: %v", test, err)
		}
	}
}

func TestABlockThatOptsOutOfSTSIsNotIdentified(t *testing.T) {
	c := newCloud(t)
	delete(c.env, "AWS_ENDPOINT_URL")
	sts := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("STS was called") }))
	defer sts.Close()
	const block = `{"skip_credentials_validation":true,"skip_requesting_account_id":true,"endpoints":[{"glue":%q,"sts":%q}]}`
	provider := c.provider(fmt.Sprintf(block, c.url, sts.URL))
	provider.Account = nil
	client, err := Open(t.Context(), provider, "")
	if err != nil {
		t.Fatal(err)
	}
	if client.Account != "" || client.IsOutOfBounds("glue") || !client.IsOutOfBounds("cloudformation") {
		t.Errorf("got account %q and endpoints %v", client.Account, client.endpoints)
	}
}
