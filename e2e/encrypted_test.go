//go:build unix

package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
)

func envelopeOf(t *testing.T, stored string) *envelope.Envelope {
	t.Helper()
	outside, err := envelope.Read([]byte(stored))
	if err != nil {
		t.Fatalf("%v: %s", err, stored)
	}
	return outside
}

// encryptedTakesTurns has OpenTofu and tfsurgeon keep each other out, and read each other's writes.
func encryptedTakesTurns(t *testing.T, p *testenv.Project, stored func() string) {
	bridgeMeetsTheLock(t, p)
	before := envelopeOf(t, stored())

	move := pauseBefore(t, p, "txn.write", 0, bridgeMove...)
	expect(t, p.Run("plan", "-no-color"), 1, "Error acquiring the state lock")
	expect(t, p.Surgeon("lock"), 3)
	move.finish(t)

	after := envelopeOf(t, stored())
	if after.Serial != before.Serial+1 || after.Lineage != before.Lineage {
		t.Errorf("one write took the envelope from %+v to %+v", before, after)
	}
	p.Write("main.tf", bridgeResource("new"))
	p.MustRun("plan", "-detailed-exitcode")
	bridgeLeftNoPlaintext(t, p)
}

func TestEncryptedStateOnEachBackend(t *testing.T) {
	t.Parallel()
	t.Run("local", func(t *testing.T) {
		t.Parallel()
		p := bridgeProject(t, "tofu", "", "TF_ENCRYPTION="+bridgeEncryption)
		encryptedTakesTurns(t, p, func() string { return p.Read("terraform.tfstate") })
		p.Write("main.tf", bridgeResource("old"))
		expect(t, p.Surgeon("undo", "--yes"), 0, "serial 3 -> 4")

		stored := p.Read("terraform.tfstate")
		p.Env = append(p.Env, "TF_ENCRYPTION="+bridgeKeys+"method \"unencrypted\" \"u\" {}\nstate {\n method = method.unencrypted.u\n fallback { method = method.aes_gcm.m }\n}\n")
		expect(t, p.Surgeon(bridgeMove...), 1, "in the clear", "Nothing was written")
		p.Env = append(p.Env, "TF_ENCRYPTION=")
		expect(t, p.Surgeon(bridgeMove...), 1, "encrypted")
		if p.Read("terraform.tfstate") != stored {
			t.Error("the state was rewritten")
		}
		bridgeLeftNoPlaintext(t, p)
	})
	t.Run("pg", func(t *testing.T) {
		t.Parallel()
		pg := testenv.StartPostgres(t)
		p := bridgeProject(t, "tofu", fmt.Sprintf("encryption {%s}\nbackend \"pg\" { conn_str = %q }", bridgeEncryption, pg.URL("postgres")))
		encryptedTakesTurns(t, p, func() string { return p.MustSurgeon("pull", "--state", pg.URL("postgres")).Stdout })
	})
	t.Run("s3 and aws_kms", func(t *testing.T) {
		t.Parallel()
		moto := testenv.StartMoto(t)
		key := moto.Python(t, `import boto3
s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
print(boto3.client("kms").create_key()["KeyMetadata"]["KeyId"])`)
		p := bridgeProject(t, "tofu", fmt.Sprintf(`
encryption {
  key_provider "aws_kms" "k" {
    kms_key_id = %q
    key_spec   = "AES_256"
    region     = "us-east-1"
  }
  method "aes_gcm" "m" { keys = key_provider.aws_kms.k }
  state { method = method.aes_gcm.m }
}
backend "s3" {
  bucket         = "states"
  key            = "app"
  region         = "us-east-1"
  use_lockfile   = true
  use_path_style = true
}`, strings.TrimSpace(key)), moto.Env()...)
		const url = "s3://states/app?region=us-east-1&use_lockfile=true&use_path_style=true"
		stored := func() string { return p.MustSurgeon("pull", "--state", url).Stdout }
		encryptedTakesTurns(t, p, stored)
		expect(t, p.Surgeon("history", "--object", "terraform_data.new"), 0, "moved", "version:")

		p.MustSurgeon("migrate", ".", "out.tfstate", "--yes", "--verify=off")
		if p.Read("out.tfstate") != stored() {
			t.Error("the copy is not the stored ciphertext")
		}
	})
}

// The first write to a state that is still in the clear is the hardest to repair, since the journal may not hold its bytes.
func TestEncryptionIsTurnedOnAndKeysAreRotated(t *testing.T) {
	t.Parallel()
	p := bridgeProject(t, "tofu", "")
	p.MustRun("workspace", "new", "blue")
	p.MustRun("apply", "-auto-approve")
	if err := os.Remove(filepath.Join(p.Dir, "terraform.tfstate")); err != nil {
		t.Fatal(err)
	}
	const path = "terraform.tfstate.d/blue/terraform.tfstate"
	p.Write("keys/blue.sh", `echo '{"magic":"OpenTofu-External-Key-Provider","version":1}'
key=\"$(cat keys/first)\"
case $(cat) in *'"made"'*) old=$key ;; *) old=null ;; esac
echo '{"keys":{"encryption_key":'$key',"decryption_key":'$old'},"meta":{"external_data":{"made":true}}}'`)
	p.Write("keys/first", base64.StdEncoding.EncodeToString([]byte("only for a test!")))
	p.Write("second.tfvars", `phrase = "a passphrase in a variable"`)
	configure := func(state string) {
		p.Write("backend.tf", `
variable "phrase" { default = "this is not the right one" }
terraform {
  encryption {
    key_provider "external" "first" { command = ["sh", "keys/${terraform.workspace}.sh"] }
    key_provider "pbkdf2" "second" {
      passphrase    = var.phrase
      iterations    = 200000
      hash_function = "sha256"
    }
    method "aes_gcm" "first" { keys = key_provider.external.first }
    method "aes_gcm" "second" { keys = key_provider.pbkdf2.second }
    method "unencrypted" "none" {}
    state {
      `+state+`
    }
  }
}`)
	}
	configure("method = method.aes_gcm.first")
	expect(t, p.Surgeon("list"), 1, "it is not encrypted")

	configure("method = method.aes_gcm.first\nfallback { method = method.unencrypted.none }")
	// Naming the file does not get round the settings.
	pauseBefore(t, p, "local.truncate", 0, append(slices.Clone(bridgeMove), "--state", path)...).kill()
	if json.Valid([]byte(p.Read(path))) {
		t.Fatal("the write was not torn")
	}
	expect(t, p.Surgeon("repair", "--yes"), 0, "restored")
	if serial := envelopeOf(t, p.Read(path)).Serial; serial != 1 {
		t.Errorf("the restored state has serial %d", serial)
	}

	configure("method = method.aes_gcm.second\nfallback { method = method.aes_gcm.first }")
	expect(t, p.Surgeon(append(slices.Clone(bridgeMove), "--var-file", "second.tfvars")...), 0, "serial 1 -> 2")
	expect(t, p.Surgeon("list"), 1, "decryption failed")
	expect(t, p.Surgeon("undo", "--yes", "--verify=off", "--var", "phrase=a passphrase in a variable"), 0, "serial 2 -> 3")
	configure("method = method.aes_gcm.second")
	p.MustRun("plan", "-detailed-exitcode", "-var-file=second.tfvars")
	bridgeLeftNoPlaintext(t, p)
}
