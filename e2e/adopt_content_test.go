package e2e_test

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const storedFiles = `
s3 = boto3.client("s3")
s3.create_bucket(Bucket="acme")
for key, body in {
    "same": b"debug=true", "other": b"debug=true", "rows": b"precious rows", "empty": b"",
    "image": bytes(range(256)), "decomposed": "e\u0301".encode(), "large": b"x" * (2**20 + 1), "huge": b"y" * (2**20 + 1),
}.items():
    s3.put_object(Bucket="acme", Key=key, Body=body, ContentType="text/plain")
`

const storedFileBlocks = `provider "aws" {
  s3_use_path_style = true
}

resource "aws_s3_object" "mine" {
  for_each      = { same = "debug=true", other = "debug=false", huge = "a guess" }
  bucket        = "acme"
  key           = each.key
  content       = each.value
  force_destroy = true
}
`

// No refresh reads the content of an S3 object, and most updates upload it again.
func TestAdoptGoesByAnObjectsRealContent(t *testing.T) {
	t.Parallel()
	moto := testenv.StartMoto(t)
	moto.Python(t, storedFiles)
	const generated = `type,name,id,address
aws_s3_object,rows,acme/rows,
aws_s3_object,empty,acme/empty,
aws_s3_object,image,acme/image,
aws_s3_object,decomposed,acme/decomposed,
`
	p := newAdoptee(t, "terraform", map[string]string{
		"main.tf": storedFileBlocks, "generated.csv": generated,
		"all.csv": generated + `aws_s3_object,large,acme/large,
,,acme/same,"aws_s3_object.mine[""same""]"
,,acme/other,"aws_s3_object.mine[""other""]"
,,acme/huge,"aws_s3_object.mine[""huge""]"
`}, moto.Env()...)

	result := p.Surgeon("adopt", "--from", "all.csv", "--yes", "--verbose")
	p.says(result, "5 to adopt, 3 failed",
		"it matches the checksum that the provider read",
		"the content in main.tf is not what the object holds",
		"does not read content, so the state would take your block's value as fact",
		"does not read content, so a generated block cannot hold it",
		"--allow-unread-value aws_s3_object.large.content")
	if state := p.Read("terraform.tfstate"); result.Code != 2 || strings.Contains(state, "debug=false") || strings.Contains(state, "a guess") {
		t.Fatalf("the state holds content that nobody read, after %s", result)
	}
	if strings.Contains(result.String()+p.Read("adopted.tf"), "precious") {
		t.Errorf("an object's content is in the output or in adopted.tf: %s", result)
	}

	p.Write("main.tf", strings.Replace(storedFileBlocks, `, other = "debug=false", huge = "a guess"`, "", 1))
	var edits []harmlessEdit
	for _, name := range []string{"rows", "empty", "image", "decomposed"} {
		edits = append(edits, harmlessEdit{"aws_s3_object." + name, `content_type = "text/csv"`, "ContentType|Checksum"})
	}
	p.wantSafeToEdit(p.describeAWS(moto, p.Dir+"/generated.csv"), edits)
}
