package locate

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheStateThatArgumentsName(t *testing.T) {
	for _, c := range []struct{ all, plan, apply, want, refusal string }{
		{all: "-no-color", want: "terraform.tfstate"},
		{all: "-state=a.tfstate", want: "a.tfstate"},
		{plan: "-state a.tfstate", apply: "--state=a.tfstate -state-out=a.tfstate", want: "a.tfstate"},
		{plan: "-state=a.tfstate", refusal: "TF_CLI_ARGS_plan"},
		{apply: "-state-out=a.tfstate", refusal: "TF_CLI_ARGS_apply"},
		{plan: "-state=a.tfstate", apply: "-state=b.tfstate", refusal: "do not read and write one file"},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "main.tf"), nil, 0o644); err != nil {
			t.Fatal(err)
		}
		t.Setenv("TF_CLI_ARGS", c.all)
		t.Setenv("TF_CLI_ARGS_plan", c.plan)
		t.Setenv("TF_CLI_ARGS_apply", c.apply)
		target, err := Resolve(Options{Dir: dir})
		if err != nil {
			if c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%+v: %v", c, err)
			}
		} else if got := filepath.Base(target.Store.Location()); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
