package statecopy

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// withBackend returns the files of a root module that has been initialised for a backend.
func withBackend(dir, backendType, config string) map[string]string {
	var settings map[string]json.RawMessage
	_ = json.Unmarshal([]byte(config), &settings)
	var lines []string
	for name, value := range settings {
		lines = append(lines, fmt.Sprintf("%s = %s", name, value))
	}
	return map[string]string{
		dir + "/main.tf":                      fmt.Sprintf("terraform {\nbackend %q {\n%s\n}\n}\n", backendType, strings.Join(lines, "\n")),
		dir + "/.terraform/terraform.tfstate": fmt.Sprintf(`{"version":3,"backend":{"type":%q,"config":%s}}`, backendType, config),
	}
}

// No case names a lock table that could be carried, so none makes a request.
func TestWhatIsCarried(t *testing.T) {
	t.Parallel()
	const (
		bucket  = `"bucket":"old","key":"k","region":"us-east-1",`
		key     = `"arn:aws:kms:us-east-1:1:key/k"`
		withKey = `{` + bucket + `"encrypt":true,"kms_key_id":` + key + `}`
		locked  = `{` + bucket + `"use_lockfile":true}`
		server  = "http://127.0.0.1:1"
		onHTTP  = `{"address":"` + server + `/old","lock_address":"` + server + `/old/lock","unlock_address":"` + server + `/old/lock","lock_method":"PUT"}`
		sameAWS = "s3://new/k?region=us-east-1"
	)
	switchedOff := map[string]string{
		"encryption that is turned off": "encrypt", "a key that is left out": "kms_key_id",
		"a lock that is turned off": "use_lockfile", "a server that does not lock": "use_lockfile",
	}
	for _, c := range []struct{ name, backend, config, destination, block, dropped string }{
		{"a key in its region", "s3", withKey, sameAWS, "encrypt = true key = \"k\" kms_key_id = " + key, ""},
		{"a key elsewhere", "s3", withKey, "s3://new/k?region=eu-west-1", `encrypt = true key = "k" region`, "kms_key_id"},
		{"a key under another identity", "s3", withKey, sameAWS + "&profile=other", "encrypt = true", "kms_key_id"},
		{"a key on another server", "s3", withKey, sameAWS + "&endpoints.s3=" + server, "encrypt = true", "kms_key_id"},
		{"the destination's own key", "s3", withKey, "s3://new/k?region=eu-west-1&kms_key_id=mine", `encrypt = true key = "k" kms_key_id = "mine"`, ""},
		{"encryption that is turned off", "s3", withKey, sameAWS + "&encrypt=false", `encrypt = false key = "k" region`, "kms_key_id"},
		{"a key that is left out", "s3", withKey, sameAWS + "&kms_key_id=", `encrypt = true key = "k" region`, ""},
		{"a key that was not in use", "s3", `{` + bucket + `"kms_key_id":` + key + `}`, sameAWS, `bucket = "new" key = "k" region`, ""},
		{"a key of another cloud", "s3", withKey, "gs://new/p", `backend "gcs"`, "kms_key_id"},
		{"encryption in a file", "s3", withKey, "new.tfstate", "", "encrypt kms_key_id"},
		{"an ACL and tags", "s3", `{` + bucket + `"acl":"private","state_tags":{"team":"a&b"}}`, sameAWS, `acl = "private" bucket = "new" key = "k" region = "us-east-1" state_tags = { team = "a&b" }`, ""},
		{"a public ACL", "s3", `{` + bucket + `"acl":"public-read"}`, sameAWS, `{ bucket = "new"`, ""},
		{"allowed accounts", "s3", `{` + bucket + `"allowed_account_ids":["1","2"]}`, sameAWS, `allowed_account_ids = ["1", "2"]`, ""},
		{"a lock that is turned off", "s3", locked, sameAWS + "&use_lockfile=false", "use_lockfile = false", ""},
		{"a table on another server", "s3", `{` + bucket + `"dynamodb_table":"t"}`, sameAWS + "&endpoints.s3=" + server, "", "dynamodb_table"},
		{"a table that gives way", "s3", `{` + bucket + `"dynamodb_table":"t"}`, sameAWS + "&use_lockfile=true&endpoints.s3=" + server, "use_lockfile = true", ""},
		{"a lock that is built in", "s3", locked, "consul://127.0.0.1:1/p", `backend "consul"`, ""},
		{"a root module that does not lock", "s3", locked, "unlocked", "", "use_lockfile"},
		{"a local lock", "local", `{"path":"a"}`, sameAWS, "use_lockfile = true", ""},
		{"no lock", "consul", `{"address":"127.0.0.1:1","path":"p","lock":false}`, server + "/new", "", ""},
		{"an unknown server's lock", "consul", `{"address":"127.0.0.1:1","path":"p"}`, server + "/new", "", "locking"},
		{"a server that does not lock", "s3", locked, server + "/new?lock=false", "", ""},
		{"GitLab's lock", "s3", locked, server + "/api/v4/projects/1/terraform/state/x", `state/x/lock" lock_method = "POST"`, ""},
		{"the same server's lock", "http", onHTTP, server + "/new", `lock_address = "` + server + `/new/lock" lock_method = "PUT" unlock_address = "` + server + `/new/lock"`, ""},
		{"another server's lock", "http", onHTTP, "http://127.0.0.1:2/new", "", "lock_address"},
		{"Google's key in its bucket", "gcs", `{"bucket":"old","kms_encryption_key":"projects/p"}`, "gs://old/p", `kms_encryption_key = "projects/p"`, ""},
		{"Google's key elsewhere", "gcs", `{"bucket":"old","kms_encryption_key":"projects/p"}`, "gs://new/p", "", "kms_encryption_key"},
		{"a supplied key", "gcs", `{"bucket":"old","encryption_key":"hunter2"}`, "gs://new/p", `{ bucket = "new" prefix = "p" }`, ""},
		{"snapshots", "azurerm", `{"storage_account_name":"a","container_name":"c","key":"k","snapshot":true}`, "azurerm://b/c/k", "snapshot = true", ""},
		{"a scope", "azurerm", `{"storage_account_name":"a","container_name":"c","key":"k","encryption_scope":"s"}`, "azurerm://b/c/k", "", "encryption_scope"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t, withBackend("app", c.backend, c.config))
			for name, content := range withBackend("unlocked", "s3", `{"bucket":"new","key":"k"}`) {
				s.write(name, content)
			}
			m, err := Resolve(t.Context(), s.opts, Request{Source: "app", Destination: c.destination, Workspace: backend.DefaultWorkspace})
			wantError(t, err, "")
			var dropped []string
			for _, protection := range m.Dropped {
				dropped = append(dropped, protection.Name)
			}
			block := strings.Join(strings.Fields(backendFor(m.source, m.destination).String()), " ")
			if !strings.Contains(block, c.block) || strings.Join(dropped, " ") != c.dropped {
				t.Errorf("got %s without %v\nwant %s without [%s]", block, m.Dropped, c.block, c.dropped)
			}
			if got := strings.Join(m.SwitchedOff, " "); got != switchedOff[c.name] {
				t.Errorf("switched off: got %q, want %q", got, switchedOff[c.name])
			}
			if c.name == "a supplied key" && m.Steps[0].Destination.Settings.Text("encryption_key") != "hunter2" {
				t.Error("the copy would be stored without the key")
			}
		})
	}
}

func TestAnAnswerAtTheTerminalDropsAProtection(t *testing.T) {
	t.Parallel()
	server := testenv.StartHTTPState(t)
	s := newSite(t, withBackend("app", "local", `{"path":"a"}`))
	s.write("app/a", state("ours", 5))
	s.opts.Policy = verify.Off
	request := Request{Source: "app", Destination: server.URL + "/new"}
	for _, answer := range []bool{false, true} {
		s.opts.Ask = func(_ context.Context, choice consent.Choice) (bool, error) {
			if !strings.Contains(choice.Stake, "locking: ") {
				t.Errorf("asked about %q", choice.Stake)
			}
			return answer, nil
		}
		err := s.migrate(t.Context(), request, nil)
		copied := len(server.State("/new")) > 0
		if copied != answer || (err == nil) != answer {
			t.Errorf("the answer %t gave %v, and copied is %t", answer, err, copied)
		}
	}
}
