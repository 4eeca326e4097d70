package testenv

import (
	"os"
	"path/filepath"
	"regexp"
)

const lockFile = ".terraform.lock.hcl"

var awsHashes = regexp.MustCompile(`(provider "[^"]+/aws" \{[^}]*?)  hashes = \[[^\]]*\]\n`)

// economiseOnAWS spares a project with that provider two costs that tests with small ones cover:
// hashing 1.3 GB in every run of Terraform, and fetching a schema that another test has fetched.
func (p *Project) economiseOnAWS() {
	p.t.Helper()
	if !exists(filepath.Join(p.Dir, lockFile)) || !awsHashes.MatchString(p.Read(lockFile)) {
		return
	}
	p.Write(lockFile, awsHashes.ReplaceAllString(p.Read(lockFile), "$1"))

	own := filepath.Join(Getenv(p.Env, "TFSURGEON_HOME"), "schemas")
	if exists(own) {
		return
	}
	shared, err := processPath("schemas")
	must(p.t, err)
	must(p.t, os.MkdirAll(shared, 0o700))
	must(p.t, os.MkdirAll(filepath.Dir(own), 0o700))
	must(p.t, os.Symlink(shared, own))
}
