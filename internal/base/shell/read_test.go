package shell_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
)

func TestReadPassesTheWordsThatBashPasses(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for _, script := range []string{
		`show a 'b["c d"]' "e[\"f\"]" g[\"h\"] i["j"] $'k\tl' '$m' \$n "" # o`,
		"show a \\\n  b; show c && show d || show e",
		`E=prod; export F="${E}-1"; show "a[\"$E\"]" 'b["'"$F"'"]' ${E^^} ${F%-*} ${E:-other}`,
		`A=x[\"k\"]\\; B="two words"; EMPTY=; show $A $B "$B" $EMPTY`,
		`i=0; show $((++i)); show "t.a[$((i++))]" $i; for ((k = 0; k < 3; k++)); do show $k $((i += 2)); done`,
		`A=1; A=2 show $A; show $A`,
		`for i in {0..2}; do for k in a b; do show "t.$k[$i]" "t.$k[$((i+1))]"; done; done`,
		`keys=(a "b c"); for k in "${keys[@]}"; do show "$k"; done; for i in "${!keys[@]}"; do show $i "${keys[$i]}"; done`,
	} {
		const show = "set -f; show() { printf '<%s>' \"$@\"; echo; }\n"
		want, err := exec.Command("bash", "-c", show+script).Output()
		if err != nil {
			t.Fatalf("%s: %v", script, err)
		}
		calls, err := shell.Read(script, nil)
		var got strings.Builder
		for _, call := range calls {
			if call.Err != nil {
				t.Errorf("%s: %v", script, call.Err)
			} else if len(call.Words) > 0 && !call.OnFailure {
				fmt.Fprintf(&got, "<%s>\n", strings.Join(call.Words[1:], "><"))
			}
		}
		if err != nil || got.String() != string(want) {
			t.Errorf("%s: got %v and\n%swant\n%s", script, err, &got, want)
		}
	}
}

func TestReadRefusesWhatOnlyRunningWouldTell(t *testing.T) {
	t.Setenv("ENV", "prod")
	for script, want := range map[string]string{
		"show $ENV":                  "$ENV has no value",
		`show "${ENV:-dev}"`:         "$ENV has no value",
		"show $((n + 1))":            "$n has no value",
		"i=0; show $(date) $((i++))": "changes a variable",
		"i=0; show a >$((i += 1))":   "changes a variable",
		"i=0; true || show $((i++))": "changes a variable",
		"for ((i = 0; i < 1; i += 0)); do A=" + strings.Repeat("x", 1000) + "; done": "the limit of 64 MiB",
		"show $1":                              "$1 has no value",
		`show "$@"`:                            "$@ has no value",
		"show $PWD":                            "$PWD has no value",
		"show ~/a":                             "$HOME has no value",
		"A=$ENV":                               "$ENV has no value",
		"show $(date)":                         "output of a command",
		"show `date`":                          "output of a command",
		"show <(date)":                         "output of a command",
		"for f in *.tf; do show $f; done":      "files that match",
		"for f; do show $f; done":              "without running it",
		"if true; then show a; fi":             "without running it",
		"while read a; do show $a; done":       "without running it",
		"show a | tee log":                     "without running it",
		"(A=1)":                                "without running it",
		"declare -i A=1+1":                     "without running it",
		"true || A=1":                          "without running it",
		"show 'a":                              "line 1: this is not valid",
		"A=x" + strings.Repeat("; A=$A$A", 40): "the limit of 64 MiB",
		strings.Repeat("show $(", 500_000):     "nested too deeply",
	} {
		calls, err := shell.Read(script, nil)
		for _, call := range calls {
			if err == nil {
				err = call.Err
			}
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60s: got %v, want %q", script, err, want)
		}
	}
}
