//go:build unix

package torture

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// plantedForms are objects as their providers store them, by type. Nothing in the state marks any of their secrets.
// A "@@" starts each secret, and B64(…) and GZIP(…) stand for text in those encodings.
var plantedForms = map[string]string{
	"aws_api_gateway_api_key":       `{"value": "@@gateway"}`,
	"aws_grafana_workspace_api_key": `{"key": "@@grafana"}`,
	"aws_cloudwatch_event_connection": `{"auth_parameters": [{"invocation_http_parameters": [{"header": [
		{"key": "X-Tenant", "value": "@@header"}]}]}]}`,
	"aws_ssm_parameter":                 `{"type": "SecureString", "value": "@@parameter"}`,
	"aws_secretsmanager_secret_version": `{"secret_string": "{\"user\":\"app\",\"login\":\"@@manager\"}"}`,
	"aws_instance":                      `{"user_data": "#!/bin/sh\nexport DB_PASSWORD=@@script\nmysql -u root -p@@mysql app\n"}`,
	"aws_launch_template":               `{"user_data": "B64(#!/bin/sh\ncurl -u ci:@@curl https://example.com\n)"}`,
	"aws_launch_configuration":          `{"user_data_base64": "GZIP(#cloud-config\nruncmd:\n  - echo root:@@chpasswd | chpasswd\n)"}`,
	"aws_lambda_function":               `{"environment": [{"variables": {"DATABASE_URL": "postgres://app:@@url/+1@db/app", "API_TOKEN": "@@variable"}}]}`,
	"aws_ecs_task_definition": `{"container_definitions":
		"[{\"command\":[\"--password\",\"@@argument\"],\"environment\":[{\"name\":\"DB_PW\",\"value\":\"@@pair\"}]}]"}`,
	"aws_codebuild_project":             `{"environment": [{"environment_variable": [{"name": "STRIPE_KEY", "value": "@@q7Zx81LmT0vB5nRw2"}]}]}`,
	"aws_cloudformation_stack":          `{"parameters": {"DbPassword": "@@stack"}}`,
	"aws_cloudwatch_event_target":       `{"input": "{\"Parameters\":[{\"ParameterKey\":\"AdminPassword\",\"ParameterValue\":\"@@target\"}]}"}`,
	"aws_sns_topic_subscription":        `{"endpoint": "https://hooks.slack.com/services/T0/B0/@@webhook"}`,
	"aws_glue_connection":               `{"connection_properties": {"JDBC_CONNECTION_URL": "jdbc:mysql://db/app?user=a&password=@@jdbc"}}`,
	"aws_mq_configuration":              `{"data": "<broker><user><password>@@element</password></user></broker>"}`,
	"aws_s3_object":                     `{"content": "[default]\naws_secret_access_key = @@ini\n"}`,
	"aws_amplify_app":                   `{"build_spec": "build:\n  commands:\n    - git clone ghp_@@q7Zx81LmT0vB5nRw2Kd94\n"}`,
	"azurerm_linux_web_app":             `{"app_settings": {"Sql": "Server=db; User Id = sa; Password = @@ado"}}`,
	"azurerm_linux_function_app":        `{"app_settings": {"AzureWebJobsStorage": "AccountName=a;AccountKey=@@account==;EndpointSuffix=core.windows.net"}}`,
	"azurerm_virtual_machine_extension": `{"settings": "{\"fileUris\":[\"https://a.blob.core.windows.net/c?sv=1&sig=@@sas\"]}"}`,
	"azurerm_linux_virtual_machine":     `{"custom_data": "B64(@@custom)"}`,
	"google_compute_instance":           `{"metadata_startup_script": "psql -c \"ALTER ROLE app WITH PASSWORD '@@sql'\""}`,
	"google_cloud_scheduler_job":        `{"http_target": [{"headers": {"Authorization": "Bearer @@bearer"}, "body": "B64({\"api_key\":\"@@body\"})"}]}`,
	"google_cloud_run_v2_service":       `{"template": [{"containers": [{"env": [{"name": "SOURCE", "value": "app:@@driver@tcp(db:3306)/app"}]}]}]}`,
	"google_service_account_key":        `{"private_key": "B64(@@account-key)"}`,
	"helm_release":                      `{"values": ["auth:\n  adminPassword: @@yaml\n"], "set": [{"name": "redis.auth", "value": "@@helm1"}]}`,
	"kubernetes_deployment_v1":          `{"spec": [{"template": [{"spec": [{"container": [{"args": ["redis-cli", "-a", "@@redis"]}]}]}]}]}`,
	"kubernetes_config_map_v1":          `{"data": {"tls": "-----BEGIN EC PRIVATE KEY-----\n@@pem\n-----END EC PRIVATE KEY-----\n"}}`,
	"kubernetes_secret_v1":              `{"data": {"login": "@@cluster"}}`,
	"kubectl_manifest":                  `{"yaml_body_parsed": "kind: Secret\ndata:\n  login: B64(@@manifest)\n"}`,
	"local_file":                        `{"content": "{\"auths\":{\"registry\":{\"auth\":\"B64(ci:@@docker)\"}}}"}`,
	"vault_generic_endpoint":            `{"data_json": "{\"login\":\"@@vault\"}"}`,
	// These repeat what bareState marks.
	"null_resource": `{"triggers": {"whole": "@@marked", "inside": "login @@output now", "encoded": "B64(app:@@marked)"}}`,
}

var encodedForm = regexp.MustCompile(`(B64|GZIP)\((.*?)\)`)

// plant spells a form's attributes, with secrets that begin with start.
func plant(t *testing.T, form, start string) string {
	return encodedForm.ReplaceAllStringFunc(strings.ReplaceAll(form, "@@", start), func(call string) string {
		parts := encodedForm.FindStringSubmatch(call)
		var text string
		check(t, json.Unmarshal([]byte(`"`+parts[2]+`"`), &text))
		if parts[1] == "B64" {
			return base64.StdEncoding.EncodeToString([]byte(text))
		}
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := io.WriteString(w, text)
		check(t, err)
		check(t, w.Close())
		return base64.StdEncoding.EncodeToString(packed.Bytes())
	})
}

// withForms adds an object of each form to a state.
func withForms(t *testing.T, state, start string) string {
	var resources strings.Builder
	for _, name := range slices.Sorted(maps.Keys(plantedForms)) {
		provider, _, _ := strings.Cut(name, "_")
		attributes := `{"id": "visible", ` + plant(t, plantedForms[name], start)[1:]
		fmt.Fprintf(&resources, `{"mode":"managed","type":%q,"name":"x","provider":"provider[\"registry.terraform.io/hashicorp/%s\"]",
"instances":[{"schema_version":0,"attributes":%s}]},`+"\n", name, provider, attributes)
	}
	return strings.Replace(state, `"resources":[`, `"resources":[`+resources.String(), 1)
}

// textForms are those of the forms that need no type to be found, as one JSON object.
func textForms(t *testing.T, start string) string {
	forms := map[string]json.RawMessage{}
	for i, name := range []string{
		"aws_instance", "aws_launch_template", "aws_launch_configuration", "aws_lambda_function", "aws_ecs_task_definition",
		"aws_sns_topic_subscription", "aws_s3_object", "azurerm_linux_web_app", "google_cloud_run_v2_service", "helm_release",
		"kubernetes_deployment_v1", "kubernetes_config_map_v1",
	} {
		forms[fmt.Sprint("form", i)] = json.RawMessage(plant(t, plantedForms[name], start))
	}
	text, err := json.Marshal(forms)
	check(t, err)
	return string(text)
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{10,}`)

// holdsPlanted also looks under base64 and gzip.
func holdsPlanted(text string) bool {
	return strings.Contains(text, planted) || slices.ContainsFunc(base64Run.FindAllString(text, -1), func(run string) bool {
		data, _ := base64.RawStdEncoding.DecodeString(run)
		if packed, err := gzip.NewReader(bytes.NewReader(data)); err == nil {
			data, _ = io.ReadAll(packed)
		}
		return bytes.Contains(data, []byte(planted))
	})
}

const setMarked = "set db_user.a note PLANTED-typed --yes --state a.tfstate"

var formProbes = []probe{
	{line: "show *", says: "export DB_PASSWORD=(sensitive)"},
	{line: "show * --json", says: "postgres://app:(sensitive)@db/app"},
	{line: "show helm_release.x values", says: "adminPassword: (sensitive)"},
	{line: "diff other.tfstate --markdown", code: 2, says: "aws_launch_template.x"},
	{line: "rm * --dry-run", says: "visible"},
	{line: "unset aws_instance.x user_data --yes", says: "mysql -u root"},
	{line: "show null_resource.x", after: setMarked, says: "login (sensitive) now"},
	{line: "undo --yes", after: "push other.tfstate --yes --discard * --state a.tfstate", says: "aws_instance.x"},
}

func TestSecretsInTheFormsThatProvidersStore(t *testing.T) {
	t.Parallel()
	for name, form := range plantedForms {
		if !holdsPlanted(plant(t, form, planted+"-")) {
			t.Fatalf("the search would not find the secret of %s", name)
		}
	}
	s := newScene(t)
	s.files = map[string]string{"a.tfstate": withForms(t, bareState, planted+"-"), "other.tfstate": withForms(t, laterBareState, planted+"2-")}
	var probes []probe
	for _, c := range bareCodes {
		probes = append(probes, probe{line: strings.Replace(c.line, "--discard db_user.a", "--discard *", 1), code: c.whole})
	}
	for _, p := range slices.Concat(inBothFormats(probes), formProbes) {
		if !strings.Contains(p.line, " a.tfstate") {
			p.line += " --state a.tfstate"
		}
		s.search(p)
	}
}
