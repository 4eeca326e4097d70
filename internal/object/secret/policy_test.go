package secret

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func stateWith(t testing.TB, resourceType, attributes, marks string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":%q,"name":"x",
		"provider":"provider.t","instances":[{"attributes":%s,"sensitive_attributes":[%s]}]}]}`, resourceType, attributes, marks))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestAttributes(t *testing.T) {
	const markAB = `[{"type":"get_attr","value":"a"},{"type":"index","value":{"value":"b","type":"string"}}]`
	for _, c := range []struct{ resourceType, attributes, marks, want string }{
		{"t", `{"a":{"b":1.50,"c":1.5e3}}`, markAB, `{"a":{"b":"(sensitive)","c":1.5e3}}`},
		{"t", `{"a":{"type":["map","string"],"value":{"b":"x"}}}`, markAB, `{"a":{"type":["map","string"],"value":{"b":"(sensitive)"}}}`},
		{"t", `{"password":"","token":null,"secret":true}`, "", `{"password":"","token":null,"secret":true}`},
		{"t", `{"password":"opensesame","cmd":"login opensesame"}`, "", `{"password":"(sensitive)","cmd":"login (sensitive)"}`},
		{"t", `{"a":"-----BEGIN RSA PRIVATE KEY-----","b":"https://h:8080/a@b"}`, "", `{"a":"(sensitive)","b":"https://h:8080/a@b"}`},
		{"t", `{"a":"Server=db;Password=p"}`, "", `{"a":"Server=db;Password=(sensitive)"}`},
		{"t", `{"a":"[{\"name\":\"DB_PASS\",\"value\":\"p\"}]"}`, "", `{"a":"[{\"name\":\"DB_PASS\",\"value\":\"(sensitive)\"}]"}`},
		{"random_password", `{"id":"abc","length":3,"result":"abc"}`, "", `{"id":"(sensitive)","length":3,"result":"(sensitive)"}`},
		{"random_bytes", `{"base64":"q80=","hex":"abcd","length":2}`, "", `{"base64":"(sensitive)","hex":"(sensitive)","length":2}`},
		{"aws_api_gateway_api_key", `{"name":"k","value":"abc"}`, "", `{"name":"k","value":"(sensitive)"}`},
		{"helm_release", `{"set_sensitive":[{"name":"a","value":"abc"}]}`, "", `{"set_sensitive":[{"name":"a","value":"(sensitive)"}]}`},
		{"t", `{"secret":{"name":"db","arn":"arn:aws:x","db":"abc"}}`, "", `{"secret":{"name":"db","arn":"arn:aws:x","db":"(sensitive)"}}`},
		{"t", `{"args":["--password","a b","--port","1"]}`, "", `{"args":["--password","(sensitive)","--port","1"]}`},
		{"t", `{"args":["mysql","-h","db","-pabc"]}`, "", `{"args":["mysql","-h","db","(sensitive)"]}`},
		{"t", `{"m":{"data":{"a":"x"},"kind":"Secret"}}`, "", `{"m":{"data":"(sensitive)","kind":"Secret"}}`},
		{"t", `{"a":{"type":["object",{"password":"string"}],"value":{"password":"x"}}}`, "",
			`{"a":{"type":["object",{"password":"string"}],"value":{"password":"(sensitive)"}}}`},
		{"t", `{"env":["DB_PASSWORD=a -b c=d","A=b c"]}`, "", `{"env":["DB_PASSWORD=(sensitive)","A=b c"]}`},
		{"cloudflare_api_token", `{"name":"n","value":"abc"}`, "", `{"name":"n","value":"(sensitive)"}`},
		{"datadog_api_key", `{"key":"abc","name":"n"}`, "", `{"key":"(sensitive)","name":"n"}`},
		{"aws_s3_object", `{"key":"abc"}`, "", `{"key":"abc"}`},
		{"random_string", `{"id":"abc","result":"abc"}`, "", `{"id":"abc","result":"abc"}`},
	} {
		o := stateWith(t, c.resourceType, c.attributes, c.marks).Objects()[0]
		if got := string(Policy{}.For(o).Attributes()); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.attributes, got, c.want)
		}
		if got := string(Policy{Reveal: true}.For(o).Attributes()); got != c.attributes {
			t.Errorf("revealed as %s", got)
		}
	}
}

func TestAReferenceToASecretStaysVisible(t *testing.T) {
	for _, attributes := range []string{
		`{"id":"orders","values":["auth:\n  existingSecret: orders\n"]}`,
		`{"master_user_secret":[{"kms_key_id":"3f2b8c1e-9a4d-4e7b-8c21-5d6e7f8a9b0c"}]}`,
		`{"annotations":{"checksum/secret":"9f86d081884c7d659a2feaa0c55ad015"}}`,
		`{"name":"billing-api","secret_key_ref":[{"secret":"billing-api","version":"latest"}]}`,
		`{"volumes":[{"secret":[{"secret":"billing-api","default_mode":292}]}]}`,
	} {
		if got := string(Policy{}.For(stateWith(t, "t", attributes, "").Objects()[0]).Attributes()); got != attributes {
			t.Errorf("%s is masked as %s", attributes, got)
		}
	}
}

func TestValueAtAPath(t *testing.T) {
	block := &tfjson.SchemaBlock{Attributes: map[string]*tfjson.SchemaAttribute{"pin": {Sensitive: true}, "label": {}}}
	policy := Policy{Schema: func(*statefile.Object) *tfjson.Schema {
		return &tfjson.Schema{Block: &tfjson.SchemaBlock{NestedBlocks: map[string]*tfjson.SchemaBlockType{
			"card":  {NestingMode: tfjson.SchemaNestingModeSet, Block: block},
			"named": {NestingMode: tfjson.SchemaNestingModeMap, Block: block},
		}}}
	}}
	masker := policy.For(stateWith(t, "t", `{"card":[{}],"env":[{"name":"API_KEY","value":"k"}]}`, "").Objects()[0])
	for text, want := range map[string]bool{
		"card[3].pin": true, "card.0.pin": true, "card[0].label": false, "named.k.pin": true, "named.pin.label": false,
		"env[0].value": true, "env[0].name": false, "tags.token": true, "secrets.db": true,
	} {
		path, err := statefile.ParsePath(text)
		if got := masker.Sensitive(path, json.RawMessage(`"new"`)); err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func TestScrubber(t *testing.T) {
	var s Scrubber
	s.AddState(Policy{}, stateWith(t, "t", `{"password":"pa\"ss word","token":"form","secret":"first line\nsecond line","name":"public"}`, ""))
	s.Add("word of mouth")
	for text, want := range map[string]string{
		`bad "pa\"ss word" for public`:       `bad "(sensitive)" for public`,
		`pa"ss word of mouth`:                `(sensitive)`,
		"Terraform got form":                 "Terraform got (sensitive)",
		"  first line\n  second line":        "  (sensitive)\n  (sensitive)",
		"dial postgres://me:other@db/x":      "dial postgres://me:(sensitive)@db/x",
		"-----BEGIN PRIVATE KEY-----\nAAAA…": "(sensitive)",
	} {
		if got := s.Text(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheValuesOfASecretHeaderAreMasked(t *testing.T) {
	t.Parallel()
	o := stateWith(t, "t", `{"a":{"http_header_name":"X-Api-Key","values":["hunter2"]},"b":{"http_header_name":"Host","values":["shop"]}}`, "").Objects()[0]
	masked := string((Policy{}).For(o).Attributes())
	if strings.Contains(masked, "hunter2") || !strings.Contains(masked, "shop") {
		t.Errorf("masked as %s", masked)
	}
}
