package tfrun

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

func TestEachAccountIsListedAndSearchedWithItsOwnConfiguration(t *testing.T) {
	moto := testenv.StartMoto(t)
	moto.Python(t, `
boto3.client("iam").create_user(UserName="here")
keys = boto3.client("sts").assume_role(RoleArn="arn:aws:iam::111111111111:role/other", RoleSessionName="setup")["Credentials"]
other = boto3.client("iam", aws_access_key_id=keys["AccessKeyId"], aws_secret_access_key=keys["SecretAccessKey"], aws_session_token=keys["SessionToken"])
other.create_user(UserName="there")`)
	p := newProject(t, "tofu", files{"main.tf": `
variable "account" { default = "111111111111" }
provider "aws" {}
provider "aws" {
  alias = "other"
  assume_role { role_arn = format("arn:aws:iam::%s:role/other", var.account) }
}`})
	p.setenvs(moto.Env())
	p.Init()
	r := p.runner(Root{})
	providers := map[string]*providercall.Provider{}
	for _, ref := range []string{"aws", "aws.other"} {
		provider, err := r.Connect(t.Context(), nil, ref)
		must(t, err)
		providers[ref] = provider
	}

	nameOf := func(encoded json.RawMessage) string {
		var object struct{ Name string }
		must(t, json.Unmarshal(encoded, &object))
		return object.Name
	}
	for ref, want := range map[string]string{"aws": "here", "aws.other": "there"} {
		var users []providercall.Object
		must(t, providers[ref].List(t.Context(), "aws_iam_user", nil, 10, func(user providercall.Object) { users = append(users, user) }))
		equal(t, 1, len(users))
		equal(t, want, nameOf(users[0].Attributes))
		equal(t, want, nameOf(users[0].Identity))
	}
	user, err := providers["aws.other"].Find(t.Context(), "aws_iam_user", "there")
	must(t, err)
	equal(t, "there", nameOf(user.Attributes))
	user, err = providers["aws"].FindByIdentity(t.Context(), "aws_iam_user", providercall.Arguments{"name": "here"})
	must(t, err)
	equal(t, "here", nameOf(user.Attributes))
	read, err := providers["aws.other"].ReadData(t.Context(), "aws_iam_user", providercall.Arguments{"user_name": "there"})
	if err != nil || !strings.Contains(string(read), "111111111111:user/there") {
		t.Errorf("a data source gave %s, %v", read, err)
	}
	if _, err := providers["aws"].Find(t.Context(), "aws_iam_user", "there"); !errors.Is(err, providercall.ErrAbsent) {
		t.Errorf("a user of the other account: %v", err)
	}
	if _, err := providers["aws"].Find(t.Context(), "aws_iam_user_policy", "no-colon"); err == nil || !strings.Contains(err.Error(), "format") {
		t.Errorf("a malformed ID: %v", err)
	}
}

func TestAProviderConvertsAnObject(t *testing.T) {
	p := newProject(t, "terraform", files{})
	p.UseFixtureProvider()
	testenv.Setenv(t, p.Env)
	provider, err := p.runner(Root{}).Connect(t.Context(), nil, "fixture")
	must(t, err)
	old := providercall.Stored{Provider: "example.com/tfsurgeon/fixture", Type: "fixture_group", Attributes: json.RawMessage(`{"id": "g", "title": "web"}`)}
	converted, err := provider.Convert(t.Context(), old, "fixture_cluster")
	must(t, err)
	equal(t, `{"id":"g","name":"web","nodes":{}}`, string(converted.Attributes))
	old.Type = "fixture_other"
	if _, err := provider.Convert(t.Context(), old, "fixture_cluster"); err == nil || !strings.Contains(err.Error(), "Unable to Move") {
		t.Errorf("a type that it does not know: %v", err)
	}

	p.setenv("TFSURGEON_PROXY", "off")
	if _, err := p.runner(Root{}).Connect(t.Context(), nil, "fixture"); !errors.Is(err, ErrNoProxy) {
		t.Errorf("with no proxy: %v", err)
	}
}

func TestAProviderWhoseAddressIsNotKnownYetIsNotCalled(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
resource "terraform_data" "cluster" {}
provider "kubernetes" { host = terraform_data.cluster.id }`})
	p.Init()
	if _, err := p.runner(Root{}).Connect(t.Context(), nil, "kubernetes"); err == nil || !strings.Contains(err.Error(), "not known before apply") {
		t.Error(err)
	}
}

func TestAProvidersOwnSchemasAreThoseThatTerraformReports(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `
provider "aws" {}
provider "kubernetes" {}
provider "vault" {}`})
	p.Init()
	fetch := func(mode proxyMode, source string) map[string]string {
		p.setenv("TFSURGEON_PROXY", string(mode))
		r := p.runner(Root{})
		s, err := r.open(t.Context())
		must(t, err)
		provider, _ := findProvider(s.providers(), source)
		whole, err := r.fetchSchema(t.Context(), provider, true)
		must(t, err)
		equal(t, mode == proxyAll, len(r.proxied()) == 1)
		byName := map[string]string{}
		add := func(name string, schema any) {
			encoded, err := json.Marshal(schema)
			must(t, err)
			byName[name] = string(encoded)
		}
		for name, schema := range whole.ResourceSchemas {
			add(name, []any{schema, whole.ResourceIdentitySchemas[name]})
		}
		for name, schema := range whole.DataSourceSchemas {
			add("data."+name, schema)
		}
		for name, schema := range whole.ListResourceSchemas {
			add("list."+name, schema)
		}
		return byName
	}
	for _, source := range []string{"hashicorp/aws", "hashicorp/kubernetes", "hashicorp/vault"} {
		reported := fetch(proxyNone, source)
		own := fetch(proxyAll, source)
		equal(t, len(reported), len(own))
		for name := range reported {
			if own[name] != reported[name] {
				t.Fatalf("%s:\n%s\n%s", name, own[name], reported[name])
			}
		}
	}
}

func TestAProxyWorksUnderALongTemporaryPath(t *testing.T) {
	p := newProject(t, "terraform", files{"main.tf": `resource "null_resource" "a" {}`})
	p.Init()
	long := filepath.Join(t.TempDir(), strings.Repeat("x", 100))
	must(t, os.Mkdir(long, 0o700))
	p.setenv("TMPDIR", long)
	p.setenv("TFSURGEON_PROXY", "always")
	r := p.runner(Root{})
	wantPlan(t, r, Input{}, map[string]tfplan.Kind{"null_resource.a": tfplan.KindCreate})
	equal(t, []string{"null"}, r.proxied())
	sockets, err := os.Stat(r.scratch.proxies.shortDir)
	must(t, err)
	equal(t, os.FileMode(0o700), sockets.Mode().Perm())
	must(t, r.Close())
	equal(t, false, exists(filepath.Join("/tmp", sockets.Name())))
}
