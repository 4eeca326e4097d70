//go:build unix

package torture

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

// secretAccount prints the ID of the state's first version.
const secretAccount = `
boto3.client("ssm").put_parameter(Name="/app/login", Value="PLANTED-cloud", Type="SecureString")
s3 = boto3.client("s3")
s3.create_bucket(Bucket="states")
s3.put_bucket_versioning(Bucket="states", VersioningConfiguration={"Status": "Enabled"})
print(s3.put_object(Bucket="states", Key="app", Body=%q)["VersionId"])
s3.put_object(Bucket="states", Key="app", Body=%q)
`

const (
	onVersionedState = " --state s3://states/app?region=us-east-1&use_lockfile=true&use_path_style=true"
	mismatchedConfig = `
variable "login" { sensitive = true }
resource "aws_ssm_parameter" "login" {
  name  = "/app/login"
  type  = "SecureString"
  value = var.login
}
`
)

var cloudProbes = []probe{
	{line: "history" + onVersionedState, says: "FIRST"},
	{line: "diff version:FIRST" + onVersionedState, code: 2},
	{line: "history restore version:FIRST --yes --discard *" + onVersionedState, says: "Written"},
	{line: "discover --type aws_ssm_parameter", says: "/app/login"},
	{line: "discover --type aws_ssm_parameter --json", says: "/app/login"},
	{line: "adopt --discover --type aws_ssm_parameter --yes", says: "Written"},
	{line: "adopt aws_ssm_parameter.login /app/absent --yes --var login=PLANTED-flag", with: "mismatched", code: 1, says: "no such object"},
	{line: "adopt aws_ssm_parameter.login /app/login --yes --var login=PLANTED-flag", with: "mismatched", code: 2},
}

func TestSecretsOfACloud(t *testing.T) {
	t.Parallel()
	onlyInFull(t) // it loads the aws provider many times
	s, moto := newScene(t), testenv.StartMoto(t)
	first := moto.Python(t, fmt.Sprintf(secretAccount, bareState, laterBareState))
	s.project.Env = append(s.project.Env, moto.Env()...)
	s.files = map[string]string{"main.tf": `provider "aws" { max_retries = 3 }`}
	s.variations = map[string]map[string]string{"mismatched": {"login.tf": mismatchedConfig}}
	s.reset("")
	check(t, os.MkdirAll(filepath.Join(s.home, "schemas"), 0o700)) // its own, so that it is searched too
	s.project.Init()
	for _, p := range cloudProbes {
		p.line, p.says = strings.Replace(p.line, "FIRST", first, 1), strings.Replace(p.says, "FIRST", first, 1)
		s.search(p)
	}
}
