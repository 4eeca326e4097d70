package op

import (
	"bytes"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func stateWith(t *testing.T, resourceType, attributes string) *statefile.State {
	t.Helper()
	state, err := statefile.Parse([]byte(`{"version":4,"serial":1,"lineage":"l","resources":[{"mode":"managed","type":"` + resourceType +
		`","name":"a","provider":"provider[\"a.io/b/t\"]","instances":[{"attributes":` + attributes + `}]}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return state
}

func TestAnEditNamesWhatItLeavesStale(t *testing.T) {
	t.Parallel()
	set := func(address, path string) Op {
		return Set{Place: Place{Address: address, Path: path}, Value: Literal{Text: "new"}}
	}
	for name, c := range map[string]struct {
		resourceType, attributes string
		edit                     Op
		stale                    string
	}{
		"part of another": {"t", `{"name":"billing","arn":"arn:t:billing","size":"large"}`, set("t.a", "name"), "arn"},
		"a copied number": {"terraform_data", `{"input":{"value":2,"type":"number"},"output":{"value":2,"type":"number"}}`, Set{Place: Place{Address: "terraform_data.a", Path: "input"}, Value: Literal{Text: "5"}}, "output"},
		"a short word":    {"t", `{"name":"a","size":"large"}`, set("t.a", "name"), ""},
		"a public key":    {"tls_private_key", `{"private_key_pem":"x","public_key_pem":"y","algorithm":"RSA"}`, set("tls_private_key.a", "private_key_pem"), "public_key_pem"},
		"a new hash":      {"random_password", `{"result":"x","bcrypt_hash":"y"}`, set("random_password.a", "bcrypt_hash"), ""},
		"not hex":         {"random_bytes", `{"hex":"00","base64":"AA=="}`, set("random_bytes.a", "hex"), "base64"},
		"unset":           {"random_password", `{"result":"x","bcrypt_hash":"y"}`, Unset{Place: Place{Address: "random_password.a", Path: "result"}}, "bcrypt_hash"},
	} {
		editor, err := stateWith(t, c.resourceType, c.attributes).Edit()
		if err != nil {
			t.Fatal(err)
		}
		draft := &Draft{Editor: editor}
		if err := draft.Apply(c.edit); err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		_, note, _ := strings.Cut(strings.Join(draft.Notes, "\n"), ".a, ")
		if stale, _, _ := strings.Cut(note, " seems to be made"); stale != c.stale {
			t.Errorf("%s: want %q named, got %q", name, c.stale, draft.Notes)
		}
	}
}

func TestAnEditByHandRecomputesToo(t *testing.T) {
	t.Parallel()
	state := stateWith(t, "random_bytes", `{"base64":"AA==","hex":"00"}`)
	object := state.Objects()[0]
	saved := bytes.Replace(object.JSON(), []byte(`"00"`), []byte(`"ff"`), 1)

	result, _, err := Rewrite{Address: "random_bytes.a"}.Result(state, saved, secret.Policy{})
	if err != nil || !bytes.Contains(result, []byte(`"/w=="`)) {
		t.Errorf("edit: %v, %s", err, result)
	}

	patch, _, err := NewPatch(state, object.Ref(), saved, secret.Policy{})
	if err != nil {
		t.Fatal(err)
	}
	editor, err := state.Edit()
	if err != nil {
		t.Fatal(err)
	}
	err = (&Draft{Editor: editor}).Apply(patch)
	if got := editor.Object(object.Ref()).Attributes(); err != nil || !bytes.Contains(got, []byte(`"/w=="`)) {
		t.Errorf("the TUI's patch: %v, %s", err, got)
	}
}
