package tfrun

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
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
	providers, err := p.runner(Root{}).Connect(t.Context(), nil, "aws", "aws.other")
	must(t, err)

	nameOf := func(encoded json.RawMessage) string {
		var object struct{ Name string }
		must(t, json.Unmarshal(encoded, &object))
		return object.Name
	}
	for ref, want := range map[string]string{"aws": "here", "aws.other": "there"} {
		users, err := providers[ref].List(t.Context(), "aws_iam_user", 10)
		must(t, err)
		equal(t, 1, len(users))
		equal(t, want, nameOf(users[0].Attributes))
		equal(t, want, nameOf(users[0].Identity))
	}
	user, err := providers["aws.other"].Find(t.Context(), "aws_iam_user", "there")
	must(t, err)
	equal(t, "there", nameOf(user.Attributes))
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
	providers, err := p.runner(Root{}).Connect(t.Context(), nil, "fixture")
	must(t, err)
	old := providercall.Stored{Provider: "example.com/tfsurgeon/fixture", Type: "fixture_group", Attributes: json.RawMessage(`{"id": "g", "title": "web"}`)}
	converted, err := providers["fixture"].Convert(t.Context(), old, "fixture_cluster")
	must(t, err)
	equal(t, `{"id":"g","name":"web","nodes":{}}`, string(converted.Attributes))
	old.Type = "fixture_other"
	if _, err := providers["fixture"].Convert(t.Context(), old, "fixture_cluster"); err == nil || !strings.Contains(err.Error(), "Unable to Move") {
		t.Errorf("a type that it does not know: %v", err)
	}

	p.setenv("TFSURGEON_PROXY", "off")
	if _, err := p.runner(Root{}).Connect(t.Context(), nil, "fixture"); !errors.Is(err, ErrNoProxy) {
		t.Errorf("with no proxy: %v", err)
	}
}
