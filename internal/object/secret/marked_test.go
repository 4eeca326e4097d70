package secret

import (
	"fmt"
	"net/url"
	"strings"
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

func TestAMarkedValueIsMaskedWhereATemplateEscapedIt(t *testing.T) {
	t.Parallel()
	const password = `&q7$Z'x"8<1%`
	marked := &Marked{}
	marked.Add(stateWith(t, "random_password", `{"result":`+quote(password)+`}`, ""))
	for _, escaped := range []string{
		`&amp;q7$Z'x"8&lt;1%`, `&amp;q7$Z&#x27;x&quot;8&lt;1%`, `&amp;amp;q7$Z&amp;apos;x"8&amp;lt;1%`,
		`&q7$$Z'x"8<1%`, `&q7$$Z'x\"8<1%`, `&q7$Z'x"8<1%%`, "&q7`$Z'x`\"8<1%",
		`&q7\$Z'x\"8<1%`, `\&q7\$Z\'x\"8\<1%`, `&q7$Z'"'"'x"8<1%`, `&q7$Z'x\\\\\\\"8<1%`,
		`%26q7$Z'x%228%3C1%25`, `%2526q7%2524Z%2527x%25228%253C1%2525`, `\u0026q7$Z\u0027x\u00228<1%`,
	} {
		const before, after = `a\$ &lt; $$ `, ` \$ &gt;`
		text := before + escaped + after
		if got := (&search{known: marked.find}).hide(text); got != before+Mask+after {
			t.Errorf("%s is masked as %s", text, got)
		}
	}
}

func TestAPlainParameterHidesNoID(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, kind, value, otherType, otherAttribute string
		hidden                                       bool
	}{
		{"/app/bucket", "String", "acme-prod-assets", "aws_s3_bucket", "id", false},
		{"/app/bucket", "String", "acme-prod-assets", "aws_iam_policy", "policy", false},
		{"/app/cdn", "String", "E2QWRUHAPOMQZL", "aws_cloudfront_distribution", "id", false},
		{"/app/db", "String", "q7Zx81LmT0vB", "aws_instance", "user_data", true},
		{"/app/db", "String", "q7Zx81LmT0vB", "random_string", "id", true},
		{"/app/db/password", "String", "correct-horse-battery", "aws_instance", "user_data", true},
		{"/app/db", "SecureString", "correct-horse-battery", "aws_s3_bucket", "id", true},
	} {
		state, err := statefile.Parse(fmt.Appendf(nil, `{"version":4,"serial":1,"lineage":"l","resources":[
			{"mode":"managed","type":"aws_ssm_parameter","name":"p","provider":"provider.aws","instances":[{"attributes":{"id":%q,"type":%q,"value":%q}}]},
			{"mode":"managed","type":%q,"name":"x","provider":"provider.aws","instances":[{"attributes":{%q:%[3]q}}]}]}`,
			c.name, c.kind, c.value, c.otherType, c.otherAttribute))
		if err != nil {
			t.Fatal(err)
		}
		policy := Policy{Marked: &Marked{}}
		policy.Marked.Add(state)
		for _, o := range state.Objects() {
			want := c.hidden || o.Addr().Name == "p"
			if masked := string(policy.For(o).Attributes()); strings.Contains(masked, c.value) == want {
				t.Errorf("%+v: %s is masked as %s", c, o.Ref(), masked)
			}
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
