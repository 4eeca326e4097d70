package buried

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"testing"
)

func TestFindsSecretsThatNoSchemaMarks(t *testing.T) {
	encode := base64.StdEncoding.EncodeToString
	const script = "#!/bin/sh\nexport API_KEY=hunter2\n"
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	if _, err := w.Write([]byte(script)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for _, text := range []string{
		script, encode([]byte(script)), encode(packed.Bytes()),
		"db:\n  password: hunter2\n", "[db]\npassword = \"hunter2\"\n",
		`{"api_token":"hunter2"}`, `[{"name":"DB_PASSWORD","value":"hunter2"}]`,
		`[{"ParameterKey":"DbPassword","ParameterValue":"hunter2"}]`,
		`{"Input":"{\"password\":\"hunter2\"}"}`,
		"\"hosts\": [a, b]\npassword: hunter2\n", "[1]\npassword = hunter2\n", `{"a":1}` + "\n" + `{"api_token":"hunter2"}`,
	} {
		if !In(text) {
			t.Errorf("missed the secret in %q", text)
		}
	}
	for _, text := range []string{
		"", "production", "12", encode([]byte("#!/bin/sh\nyum install -y nginx\n")),
		"export API_KEY=$(fetch key)\n", "Password: !Ref Given\n", "Password:\n  Type: String\n", "rotate_password: true\n",
		"arn:aws:secretsmanager:us-east-1:123456789012:secret:db", "Resets a password: ask the help desk",
		`[{"name":"STAGE","value":"prod"}]`, `{"StringEquals":{"vault:Secret":"db"}}`,
	} {
		if In(text) {
			t.Errorf("took %q for a secret", text)
		}
	}
}
