package e2e_test

import (
	"bytes"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// awsFront stands before moto. It records tfsurgeon's own requests, and may answer them itself. The provider's pass unseen.
type awsFront struct {
	moto http.Handler

	mu      sync.Mutex
	actions map[string]bool
	answers map[string]string
}

func (f *awsFront) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	answer := ""
	if !strings.Contains(r.UserAgent(), "terraform-provider-aws") {
		f.mu.Lock()
		f.actions[form.Get("Action")] = true
		answer = f.answers[form.Get("Action")]
		f.mu.Unlock()
	}
	if answer == "" {
		f.moto.ServeHTTP(w, r)
		return
	}
	if strings.Contains(answer, "<Error>") {
		w.WriteHeader(http.StatusForbidden)
	}
	_, _ = io.WriteString(w, answer)
}

// reset returns the actions so far, and sets the answers from now on.
func (f *awsFront) reset(answers map[string]string) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	actions := slices.Sorted(maps.Keys(f.actions))
	f.actions = map[string]bool{}
	f.answers = answers
	return strings.Join(actions, " ")
}

func TestDiscoverAsksAWSItself(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, `iam = boto3.client("iam")
iam.create_role(RoleName="web", AssumeRolePolicyDocument="{}")
iam.create_instance_profile(InstanceProfileName="idle")
iam.create_instance_profile(InstanceProfileName="used")
iam.add_role_to_instance_profile(InstanceProfileName="used", RoleName="web")`)
	behind, err := url.Parse(moto.URL)
	if err != nil {
		t.Fatal(err)
	}
	front := &awsFront{moto: httputil.NewSingleHostReverseProxy(behind), actions: map[string]bool{}}
	server := httptest.NewServer(front)
	defer server.Close()
	p := newAdoptee(t, "terraform", map[string]string{"provider.tf": awsProvider}, "AWS_ENDPOINT_URL="+server.URL)

	const full, partly = `[["idle","used"],["aws_iam_instance_profile"],[]]`, `[["used"],[],["aws_iam_instance_profile"]]`
	for _, test := range []struct {
		answers             map[string]string
		code                int
		says, want, actions string
	}{
		{want: full, actions: "DescribeStacks GetCallerIdentity ListInstanceProfiles"},
		{
			answers: map[string]string{"ListInstanceProfiles": "<ErrorResponse><Error><Code>AccessDenied</Code></Error></ErrorResponse>"},
			code:    2, says: "IAM ListInstanceProfiles: HTTP 403, AccessDenied", want: `[["used"],[],[]]`, actions: "DescribeStacks GetCallerIdentity ListInstanceProfiles",
		},
		{
			answers: map[string]string{"ListInstanceProfiles": `<ListInstanceProfilesResponse><ListInstanceProfilesResult><InstanceProfiles>
				<member><InstanceProfileName>used</InstanceProfileName></member><member><InstanceProfileName>unseen</InstanceProfileName></member>
				</InstanceProfiles></ListInstanceProfilesResult></ListInstanceProfilesResponse>`},
			code: 2, says: "AWS lists unseen, which the provider cannot read", want: `[["used"],[],[]]`, actions: "DescribeStacks GetCallerIdentity ListInstanceProfiles",
		},
		{
			answers: map[string]string{"ListInstanceProfiles": `<ListInstanceProfilesResponse><ListInstanceProfilesResult><InstanceProfiles>
				<member><InstanceProfileName>unseen</InstanceProfileName><Status>DELETING</Status></member>
				</InstanceProfiles></ListInstanceProfilesResult></ListInstanceProfilesResponse>`},
			want: `[[],["aws_iam_instance_profile"],[]]`, actions: "GetCallerIdentity ListInstanceProfiles",
		},
		{
			answers: map[string]string{"GetCallerIdentity": "<R><GetCallerIdentityResult><Account>999999999999</Account></GetCallerIdentityResult></R>"},
			says:    "lead tfsurgeon to account 999999999999", want: partly, actions: "GetCallerIdentity",
		},
	} {
		front.reset(test.answers)
		result := p.Surgeon("discover", "--type", "aws_iam_instance_profile", "--json")
		p.wantExit(result, test.code, test.says)
		got := gjson.Get(result.Stdout, "[objects.#.id,listed_types,partly_searched_types]|@ugly").Raw
		if actions := front.reset(nil); got != test.want || actions != test.actions {
			t.Errorf("with %v it found %s by %s", test.answers, got, actions)
		}
	}

	p.MustSurgeon("discover", "--type", "aws_iam_role")
	if actions := front.reset(nil); actions != "DescribeStacks GetCallerIdentity" {
		t.Errorf("a type that the provider lists cost %s", actions)
	}

	moto.Python(t, `boto3.client("cloudformation").create_stack(StackName="s", TemplateBody="""{"Resources": {"A": {
	"Type": "AWS::Kinesis::Stream", "Properties": {"Name": "owned", "ShardCount": 1}}}}""")
boto3.client("kinesis").create_stream(StreamName="free", ShardCount=1)`)
	result := p.Surgeon("discover", "--type", "aws_kinesis_stream", "--json")
	p.wantExit(result, 0, "left out 1: owned by a CloudFormation stack")
	if got := gjson.Get(result.Stdout, "objects.#.id|@ugly").Raw; got != `["free"]` {
		t.Errorf("it offered %s", got)
	}

	moto.Python(t, `boto3.client("iam").create_role(RoleName="global", AssumeRolePolicyDocument="{}")`)
	p.wantExit(p.Surgeon("discover", "--type", "aws_iam_role"), 0, "Only the CloudFormation stacks of us-east-1 were read")

	adopted := p.Surgeon("adopt", "--discover", "--type", "aws_kinesis_stream", "--yes", "--json")
	if !strings.Contains(adopted.Stdout, "a list has just named it") {
		t.Errorf("a listed object was proved otherwise: %s%s", adopted.Stdout, adopted.Stderr)
	}
}
