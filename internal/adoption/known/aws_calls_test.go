package known

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestCallsOnlyRead(t *testing.T) {
	t.Parallel()
	reads := regexp.MustCompile(`^(List|Describe|Get)[A-Z]`)
	// Some operations that are named Get make a token or a key.
	handsOut := regexp.MustCompile(`Token|Credential|Password|Secret|Session`)
	calls := maps.Clone(Calls())
	calls["the search for stacks"] = []Route{*Stacks(), *StackResources()}
	for name, routes := range calls {
		for _, route := range routes {
			call := route.Call
			if !reads.MatchString(call.Operation) || handsOut.MatchString(call.Operation) {
				t.Errorf("%s calls %s", name, call.Operation)
			}
			if call.Method != "" && call.Method != http.MethodGet && call.Method != http.MethodPost {
				t.Errorf("%s sends a %s", name, call.Method)
			}
		}
	}
}

// A REST operation is chosen by its method and path, so this also shows that each is the one that TestCallsOnlyRead saw.
func TestCallsAgreeWithBotocore(t *testing.T) {
	t.Parallel()
	hosts := map[string]map[Realm]Host{}
	for name, api := range APIs() {
		hosts[name] = map[Realm]Host{}
		for _, realm := range []Realm{Standard, FIPS, GovCloud, GovCloudFIPS, China} {
			hosts[name][realm], _ = api.HostIn(realm)
		}
	}
	table, err := json.Marshal(map[string]any{"APIs": APIs(), "Hosts": hosts, "Calls": Calls()})
	if err != nil {
		t.Fatal(err)
	}
	script, err := os.ReadFile("testdata/check_calls.py")
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for _, routes := range Calls() {
		count += len(routes)
	}
	python := exec.CommandContext(t.Context(), testenv.Tool(t, "python"), "-I", "-")
	python.Env = testenv.Env(t)
	python.Stdin = strings.NewReader(fmt.Sprintf("TABLE = %q\n%s", table, script))
	result := testenv.Capture(t, python)
	if result.Stdout != fmt.Sprintf("checked %d calls\n", count) {
		t.Errorf("%s%s", result.Stdout, result.Stderr)
	}
}
