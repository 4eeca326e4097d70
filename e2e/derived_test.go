package e2e

import (
	"strings"
	"testing"

	"golang.org/x/crypto/bcrypt"
)

// The provider's own values are the oracle: given one form of another object's value, set must arrive at all its forms.
func TestSetRecomputesWhatTheProviderDerives(t *testing.T) {
	t.Parallel()
	p := appliedProject(t, "terraform", map[string]string{"main.tf": `
resource "random_password" "k" { length = 20 }
resource "random_id" "k" {
  count       = 2
  byte_length = 12
  prefix      = "app-"
}
resource "random_bytes" "k" {
  count  = 2
  length = 12
}
resource "random_string" "k" {
  count  = 2
  length = 12
}
resource "random_uuid" "k" { count = 2 }
resource "local_file" "k" {
  filename = "k.txt"
  content  = "first draft"
}`})
	show := func(args ...string) string {
		return p.MustSurgeon(append([]string{"show", "--show-sensitive"}, args...)...).Stdout
	}
	set := func(address, attribute, value string) string {
		return p.MustSurgeon("set", "--yes", "--verify=off", "--", address, attribute, value).Stdout
	}

	for resource, attribute := range map[string]string{"random_id.k": "hex", "random_bytes.k": "base64", "random_string.k": "result", "random_uuid.k": "result"} {
		set(resource+"[0]", attribute, show(resource+"[1]", attribute, "--raw"))
		got := show(resource + "[0]")
		want := strings.ReplaceAll(show(resource+"[1]"), "k[1]", "k[0]")
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}

	const password = "anExistingSecret0123"
	output := set("random_password.k", "result", password)
	hash := show("random_password.k", "bcrypt_hash", "--raw")
	if err := bcrypt.CompareHashAndPassword([]byte(hash), []byte(password)); err != nil {
		t.Errorf("the hash is not the new password's: %v", err)
	}
	if !strings.Contains(output, "Recomputed bcrypt_hash") || strings.Contains(output, hash) {
		t.Errorf("want the hash named and masked:\n%s", output)
	}
	p.MustRun("plan", "-detailed-exitcode")

	// There is no formula for this type, but its checksums are recognised.
	output = set("local_file.k", "content", "second draft")
	for _, name := range []string{"content_md5", "content_base64sha512", "id seems to be made from the old content"} {
		if !strings.Contains(output, name) {
			t.Errorf("want %q in:\n%s", name, output)
		}
	}
}
