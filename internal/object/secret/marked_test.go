package secret

import (
	"net/url"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func TestAMarkedValueIsMaskedWhereverItRecurs(t *testing.T) {
	t.Parallel()
	const password = `Tr0ub&dor "3"`
	marked := &Marked{}
	marked.Add(stateWith(t, "t", `{"a":[`+quote(password)+`,"hunter2","production","vpc-0a1b2c3d","frontend","pg://u:inner-Pass1@db",
		"`+inBase64("Decoded-2024")+`"]}`, `[{"type":"get_attr","value":"a"}]`))
	marked.Add(stateWith(t, "aws_api_gateway_api_key", `{"value":"only-in-the-Table"}`, ""))
	outputs, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","outputs":{"o":{"value":"only-an-Output","sensitive":true}}}`))
	if err != nil {
		t.Fatal(err)
	}
	marked.Add(outputs)

	for text, want := range map[string]string{
		password:                                     Mask,
		"login" + password + "!":                     "login" + Mask + "!",
		"https://h/" + url.QueryEscape(password):     "https://h/" + Mask,
		"say " + quote(password):                     `say "` + Mask + `"`,
		inBase64("app:" + password):                  Mask,
		"cat " + inBase64(gzipped("a "+password)):    "cat " + Mask,
		"hunter2 hunter22":                           Mask + " hunter22",
		"inner-Pass1 Decoded-2024":                   Mask + " " + Mask,
		"only-in-the-Table, only-an-Output":          Mask + ", " + Mask,
		"production vpc-0a1b2c3d":                    "production vpc-0a1b2c3d",
		"the frontend of frontends":                  "the " + Mask + " of frontends",
		"arn:aws:iam::123456789012:role/frontend-ci": "arn:aws:iam::123456789012:role/frontend-ci",
	} {
		masker := Policy{Marked: marked}.For(stateWith(t, "t", `{"id":`+quote(text)+`}`, "").Objects()[0])
		if got := string(masker.Attributes()); got != `{"id":`+quote(want)+`}` {
			t.Errorf("%q is masked as %s", text, got)
		}
		if hidden := masker.ID() == Mask; hidden != (text != want) {
			t.Errorf("as an ID, %q gives %q", text, masker.ID())
		}
	}
}

func TestAnIDThatRepeatsAnUnmarkedSecretIsMasked(t *testing.T) {
	t.Parallel()
	for attributes, want := range map[string]string{
		`{"id":"app:opensesame","login":[{"password":"opensesame"}]}`:      Mask,
		`{"id":"` + inBase64("app:opensesame") + `","token":"opensesame"}`: Mask,
		`{"id":"app","name":"app","password":"opensesame"}`:                "app",
	} {
		if got := (Policy{}).For(stateWith(t, "t", attributes, "").Objects()[0]).ID(); got != want {
			t.Errorf("%s has the ID %q", attributes, got)
		}
	}
}

func TestKnowsProvider(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		source, release string
		want            bool
	}{
		{"registry.terraform.io/hashicorp/aws", "6.0.0", true},
		{"registry.terraform.io/hashicorp/aws", "6.999.0", false},
		{"registry.terraform.io/hashicorp/aws", "4.67.0", false},
		{"registry.terraform.io/hashicorp/vault", "5.0.0", true},
		{"example.com/acme/db", "1.0.0", false},
	} {
		if got := KnowsProvider(c.source, c.release); got != c.want {
			t.Errorf("%s %s: got %v", c.source, c.release, got)
		}
	}
}
