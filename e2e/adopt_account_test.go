package e2e_test

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// brownfield is a root module with no resources, and a mock account full of objects.
type brownfield struct {
	adoptee
	moto      *testenv.Moto
	inventory string // a CSV file's path
	objects   int
	commands  string // the path of a log of Terraform's subcommands
	calls     *callLog
}

func newBrownfield(t *testing.T, tool, script string) brownfield {
	t.Helper()
	moto, dir := testenv.StartMoto(t), t.TempDir()
	fill := exec.CommandContext(t.Context(), testenv.Tool(t, "python"), "-I", filepath.Join("..", "fixtures", script))
	fill.Env = append(testenv.Env(t), moto.Env()...)
	rows := testenv.Capture(t, fill)
	if rows.Code != 0 {
		t.Fatalf("%s: %s", script, rows)
	}
	a := brownfield{
		moto: moto, inventory: filepath.Join(dir, "inventory.csv"), objects: strings.Count(rows.Stdout, "\n") - 1,
		commands: filepath.Join(dir, "commands"), calls: &callLog{},
	}
	logging := fmt.Sprintf("#!/bin/sh\necho \"$1\" >> '%s'\nexec '%s' \"$@\"\n", a.commands, testenv.Tool(t, tool))
	for path, content := range map[string]string{a.inventory: rows.Stdout, filepath.Join(dir, tool): logging} {
		if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	endpoint := a.calls.inFrontOf(t, moto.URL)
	a.adoptee = newAdoptee(t, tool, map[string]string{"main.tf": "provider \"aws\" {\n  s3_use_path_style = true\n}\n"},
		"AWS_ENDPOINT_URL="+endpoint, "HTTP_PROXY="+endpoint, "TFSURGEON_TERRAFORM="+filepath.Join(dir, tool))
	return a
}

// callLog names the API calls, which moto's own log shows only as "POST /".
type callLog struct {
	mu    sync.Mutex
	names []string
}

func (l *callLog) inFrontOf(t *testing.T, endpoint string) string {
	target, err := url.Parse(endpoint)
	if err != nil {
		t.Fatal(err)
	}
	proxy := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
	}, ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		name := r.Method + " " + r.URL.Path
		if form, _ := url.ParseQuery(string(body)); form.Has("Action") {
			name = form.Get("Action")
		} else if operation := r.Header.Get("X-Amz-Target"); operation != "" {
			name = operation[strings.LastIndex(operation, ".")+1:]
		}
		l.mu.Lock()
		l.names = append(l.names, name)
		l.mu.Unlock()
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

var readingCall = regexp.MustCompile(`^(GET |HEAD |Get|List|Describe)`)

func (l *callLog) wantOnlyReads(t *testing.T) {
	t.Helper()
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.names) == 0 {
		t.Error("no call was seen")
	}
	for _, name := range l.names {
		if !readingCall.MatchString(name) {
			t.Errorf("%s may change the account", name)
		}
	}
}

// run runs tfsurgeon, and counts the runs of Terraform that read objects.
func (a brownfield) run(code int, args ...string) (result testenv.Result, plans int) {
	a.t.Helper()
	_ = os.Remove(a.commands)
	if result = a.Surgeon(args...); result.Code != code {
		a.t.Fatalf("%q: want exit %d, got %s", args, code, result)
	}
	log, _ := os.ReadFile(a.commands)
	return result, len(regexp.MustCompile(`(?m)^(plan|import|refresh)$`).FindAll(log, -1))
}

func (a brownfield) configuration() string {
	var text strings.Builder
	for name, content := range a.files() {
		if strings.HasSuffix(name, ".tf") {
			text.WriteString(content)
		}
	}
	return text.String()
}

var (
	ignoreList        = regexp.MustCompile(`ignore_changes\s*=\s*\[((?:[^\[\]]|\[[^\]]*\])*)\]`)
	resourceReference = regexp.MustCompile(`\baws_\w+\.[\w-]+\.\w+`)
)

// adoptAll adopts the whole account, and returns the configuration.
func (a brownfield) adoptAll(leastReferences int) string {
	a.t.Helper()
	_, plans := a.run(0, "adopt", "--from", a.inventory, "--yes")
	a.calls.wantOnlyReads(a.t)
	a.MustRun("plan", "-detailed-exitcode", "-no-color")
	a.MustRun("fmt", "-check")
	text, ignored := a.configuration(), 0
	for _, list := range ignoreList.FindAllStringSubmatch(text, -1) {
		ignored += len(strings.Fields(list[1]))
	}
	stored, references := len(a.state().Objects()), len(resourceReference.FindAllString(text, -1))
	figures := fmt.Sprintf("%d of %d objects, %d plans, %d ignored attributes, %d references", stored, a.objects, plans, ignored, references)
	if a.t.Log(figures); stored != a.objects || plans == 0 || plans > 8 || ignored > 12 || references < leastReferences {
		a.t.Errorf("%s:\n%s", figures, text)
	}
	if strings.Contains(text, "not-a-real") || strings.Contains(a.Read("terraform.tfstate"), "PLACEHOLDER") {
		a.t.Errorf("a secret is in the configuration, or a placeholder in the state:\n%s", text)
	}
	return text
}

func TestAdoptsTheSampleAccount(t *testing.T) {
	t.Parallel()
	a := newBrownfield(t, "terraform", "brownfield.py")
	before := a.files()
	a.adoptAll(50)

	adopted := a.files()
	if _, plans := a.run(0, "adopt", "--from", a.inventory, "--yes"); plans > 1 || !maps.Equal(adopted, a.files()) {
		t.Errorf("running it again took %d plans, or changed a file", plans)
	}

	a.run(0, "undo", "--yes", "--verify=off")
	undone := a.files()
	if delete(undone, "terraform.tfstate"); !maps.Equal(before, undone) || len(a.state().Objects()) > 0 {
		t.Errorf("undo left %d objects and the files %q", len(a.state().Objects()), undone)
	}

	// The provider panics on any aws_default_vpc.
	vpc := a.moto.Python(t, `print(boto3.client("ec2").describe_vpcs()["Vpcs"][0]["VpcId"])`)
	rows := "type,name,id\naws_iam_user,nobody,nobody\naws_default_vpc,panics," + vpc + "\naws_iam_user,alice,alice\naws_iam_group,nobody,nobody\n"
	if err := os.WriteFile(a.inventory, []byte(rows), 0o600); err != nil {
		t.Fatal(err)
	}
	result, plans := a.run(2, "adopt", "--from", a.inventory, "--yes")
	a.says(result, "aws_iam_user.nobody", "aws_iam_group.nobody", "no such object", "the provider crashed on it (panic:")
	left := a.configuration() + a.Read("terraform.tfstate")
	if stored := a.state().Objects(); len(stored) != 1 || stored[0].ID() != "alice" || strings.Contains(left, "nobody") || strings.Contains(left, "panics") || plans > 6 {
		t.Errorf("%d plans left:\n%s", plans, left)
	}
}

func TestAdoptsTheSampleAccountWithOpenTofu(t *testing.T) {
	t.Parallel()
	a := newBrownfield(t, "tofu", "brownfield.py")
	a.adoptAll(50)
	a.wantSafeToEdit(a.describeAWS(a.moto, a.inventory), brownfieldEdits)
}

func TestAdoptsAnAccountOfOtherTypes(t *testing.T) {
	t.Parallel()
	a := newBrownfield(t, "terraform", "serverless.py")
	text := a.adoptAll(5)
	if !regexp.MustCompile(`filename += "PLACEHOLDER"`).MatchString(text) || !strings.Contains(text, "ignore_changes = [filename]") {
		t.Errorf("the function's code has no ignored placeholder:\n%s", text)
	}
	a.wantSafeToEdit(a.describeAWS(a.moto, a.inventory), serverlessEdits)
}
