package testenv

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// startEnv is the environment before any test changed it.
var startEnv = os.Environ()

// refusingProxy turns a stray request for another host into an error.
var refusingProxy = sync.OnceValue(func() string {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, "tests may not reach "+r.Host, http.StatusForbidden)
	})).URL
})

// A test that forgets Setenv must still not ask the machine's metadata service for credentials.
func init() {
	err := os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	if err != nil {
		panic(err)
	}
}

// Env returns a complete environment for a child process: providers come from
// the local mirror only, AWS keys are dummies, TFSURGEON_HOME is new and empty,
// and the user's own settings are gone. Append to it to override a variable.
func Env(t testing.TB) []string {
	t.Helper()
	dir := t.TempDir()
	cliConfig := filepath.Join(dir, "mirror.tfrc")
	mirror := fmt.Sprintf("provider_installation {\n  filesystem_mirror {\n    path = %q\n  }\n}\n",
		filepath.Join(toolsDir(t), "providers"))
	must(t, os.WriteFile(cliConfig, []byte(mirror), 0o600))

	env := slices.DeleteFunc(slices.Clone(startEnv), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "PATH" || isUserSetting(name)
	})
	return slices.Clip(append(env,
		"PATH="+filepath.Join(toolsDir(t), "bin")+string(os.PathListSeparator)+Getenv(startEnv, "PATH"),
		"TFSURGEON_HOME="+filepath.Join(dir, "home"),
		"TF_CLI_CONFIG_FILE="+cliConfig,
		"CHECKPOINT_DISABLE=1",
		"TG_NO_AUTO_PROVIDER_CACHE_DIR=true", // which all tests would share
		"TG_NO_COLOR=true",
		"GOGC=400",                // a fifth less CPU for each command that loads the aws provider
		"TF_DISABLE_PLUGIN_TLS=1", // Terraform's switch for tests: half the CPU of a plan with a small provider
		"AWS_ACCESS_KEY_ID=testing",
		"AWS_SECRET_ACCESS_KEY=testing",
		"AWS_REGION=us-east-1",
		"AWS_DEFAULT_REGION=us-east-1",
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_CONFIG_FILE="+filepath.Join(dir, "no-aws-config"),
		"AWS_SHARED_CREDENTIALS_FILE="+filepath.Join(dir, "no-aws-credentials"),
		"HTTP_PROXY="+refusingProxy(),
		"HTTPS_PROXY="+refusingProxy(),
		"NO_PROXY=127.0.0.1,localhost",
	))
}

// isUserSetting reports whether a variable could steer a test towards the
// user's own state, credentials or network.
func isUserSetting(name string) bool {
	if name == requireToolsVar || name == testBinaryVar {
		return false
	}
	name = strings.ToUpper(name)
	prefixes := []string{"TF_", "TFE_", "TOFU_", "TG_", "TERRAGRUNT_", "TERRAFORM_", "TFSURGEON_", "AWS_", "ARM_", "AZURE_", "GOOGLE_", "CONSUL_", "TENCENTCLOUD_", "PG", "MOTO_"}
	return strings.HasSuffix(name, "_PROXY") ||
		slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// Getenv returns the value that a process started with env would see for name.
func Getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// Setenv applies env, which starts from Env, to this process until the test
// ends, and hides the user's own settings. It rules out t.Parallel.
func Setenv(t testing.TB, env []string) {
	t.Helper()
	for _, entry := range startEnv {
		if name, value, _ := strings.Cut(entry, "="); isUserSetting(name) && os.Getenv(name) == value {
			t.Setenv(name, value) // so that it is restored afterwards
			must(t, os.Unsetenv(name))
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}
