package tfrun

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestKeyVariablesAreFollowedThroughLocals(t *testing.T) {
	t.Parallel()
	for name, config := range map[string]string{
		"main.tf": `
locals {
  outer  = "${local.inner}-${local.outer}"
  inner  = var.b
  unused = var.other
}
terraform {
  encryption {
    key_provider "pbkdf2" "k" { passphrase = "${var.a}${local.outer}" }
    key_provider "aws_kms" "k" { region = var.region }
  }
}`,
		"main.tf.json": `{"locals": {"inner": "${var.b}", "unused": "${var.other}"},
"terraform": {"encryption": {"key_provider": {"pbkdf2": {"k": {"passphrase": "${var.a}${local.inner}"}}}}}}`,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte(config), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := KeyVariables(dir); !slices.Equal(got, []string{"a", "b"}) {
			t.Errorf("%s gives %q", name, got)
		}
	}
}
