package locate_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
)

// Resolving makes no request, so these hosts are never reached.
func TestURLs(t *testing.T) {
	for url, want := range map[string]string{
		"https://h.invalid/s": "https://h.invalid/s  ;",
		"HTTPS://u:hunter2@H.invalid:443/s?lock=false&retry_max=1": "https://h.invalid/s  ;",
		"http://h.invalid?password=hunter2&workspace=default":      "http://h.invalid/  ;",
		"https://h.invalid/s?address=https://h.invalid/s?p=1":      "https://h.invalid/s?address=https%3A%2F%2Fh.invalid%2Fs%3Fp%3D1  ;",
		"https://h.invalid/s?pasword=hunter2":                      "does not implement the http backend's pasword",
		"https://h.invalid/s?retry_max=hunter2":                    "retry_max must be a whole number",
		"https://h.invalid/s?password=hunter2&password=x":          "gives password twice",
		"https://h.invalid/s?password=hunter2;x":                   "query is malformed",
		"https://u:hunter2#x@h.invalid/s":                          "is malformed",
		"https://h.invalid/s?lock_address=hunter2":                 "lock_address must be a whole",
		"https://h.invalid/s?lock=true":                            "or lock=false",
		"https://u:hunter2@h.invalid/s?workspace=blue":             `workspace "blue" does not exist`,
		"https:///s": "address must be a whole",
	} {
		if got := outcome(t.TempDir(), locate.Options{State: url}); !strings.Contains(got, want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s\ngot  %s\nwant %s", url, got, want)
		}
	}
}

func TestAMistypedURLIsNeitherCreatedNorQuoted(t *testing.T) {
	for _, location := range []string{"s3:/b/k?secret_key=hunter2", "s3//b/k", "S3:b/k", " s3://b/k", "pg;//u:hunter2@h/db"} {
		got := outcome(t.TempDir(), locate.Options{State: location, Create: true})
		if !strings.Contains(got, "looks like a URL") || strings.Contains(got, "hunter2") {
			t.Errorf("%s: %s", location, got)
		}
	}
	for _, file := range []string{"s3/app.tfstate", "./s3:app", "notes:old.tfstate"} {
		if _, err := locate.Resolve(locate.Options{Dir: t.TempDir(), State: file, Create: true}); err != nil {
			t.Errorf("%s: %v", file, err)
		}
	}
}

func TestAURLIsKeptWithoutItsCredentials(t *testing.T) {
	var protected []string
	target, err := locate.Resolve(locate.Options{
		State:   "https://u:secret1@h.invalid/s?headers.X-Key=secret2&lock_address=https://u:secret3@h.invalid/l?token=secret4&unlock_address=https://h.invalid/u",
		Protect: func(secret string) { protected = append(protected, secret) },
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(protected)
	if got := strings.Join(slices.Compact(protected), " "); got != "secret1 secret2 secret3 secret4" || strings.Contains(target.URL, "secret") {
		t.Errorf("protected %s, and kept %s", got, target.URL)
	}
	place := locate.Place{Location: target.Store.Location(), URL: target.URL}
	reopened, err := locate.Reopen(place, locate.Options{Dir: t.TempDir()})
	if err != nil || reopened.Settings.Text("lock_address") != "https://h.invalid/l" {
		t.Errorf("reopened as %+v, %v", reopened, err)
	}
	place.Location += "-elsewhere"
	if _, err := locate.Reopen(place, locate.Options{Dir: t.TempDir()}); err == nil {
		t.Error("reopened another state")
	}
}

func TestASignedAddressLosesItsSignature(t *testing.T) {
	if got := locate.Redact("https://h.invalid/s?api_key=secret1&project=7&sig=secret2&X-Amz-Credential=secret3"); got != "https://h.invalid/s?project=7" {
		t.Error(got)
	}
}

func TestARemoteBlockEditedSinceInit(t *testing.T) {
	server := testenv.StartHTTPState(t)
	for _, tool := range []string{"terraform", "terraform-1.5.7", "tofu"} {
		t.Run(tool, func(t *testing.T) {
			config := func(path string) string {
				return block("http", fmt.Sprintf("address = %q\nretry_max = \"3\"", server.URL+path))
			}
			p := testenv.NewProject(t, tool, files{"main.tf": config("/block")})
			testenv.Setenv(t, p.Env)
			p.Init("-backend-config=address=" + server.URL + "/flag")
			if got := outcome(p.Dir, locate.Options{}); got != server.URL+"/flag . default;" {
				t.Errorf("with -backend-config: %s", got)
			}
			p.Write("main.tf", config("/edited"))
			if got := outcome(p.Dir, locate.Options{}); !strings.Contains(got, "/flag . default the backend block in main.tf differs from the last init in address;") {
				t.Errorf("after an edit: %s", got)
			}
		})
	}
}
