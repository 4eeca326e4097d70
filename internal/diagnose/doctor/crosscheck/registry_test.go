package crosscheck

import (
	"fmt"
	"runtime"
	"testing"
)

func TestTheOtherToolsRegistry(t *testing.T) {
	const terraform, tofu = "registry.terraform.io/hashicorp/aws", "registry.opentofu.org/hashicorp/aws"
	for _, c := range []struct {
		tool, stored string
		installed    []string
		fails        bool
	}{
		{"terraform", terraform, []string{terraform}, false},
		{"terraform", tofu, []string{terraform}, true},
		{"terraform", tofu, []string{terraform, tofu}, false},
		{"terraform", terraform, []string{tofu}, true},
		{"terraform", tofu, nil, false},
		{"tofu", terraform, []string{tofu}, false},
		{"tofu", tofu, []string{terraform}, true},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			const lock = ".terraform.lock.hcl"
			files := map[string]string{lock: fmt.Sprintf("# This file is maintained automatically by \"%s init\".\n", c.tool)}
			for _, source := range c.installed {
				files[lock] += fmt.Sprintf("provider %q { version = \"1.0.0\" }\n", source)
				files[fmt.Sprintf(".terraform/providers/%s/1.0.0/%s_%s/terraform-provider-aws", source, runtime.GOOS, runtime.GOARCH)] = ""
			}
			var want []string
			if c.fails {
				want = []string{"error other-registry " + c.stored}
			}
			stored := fmt.Sprintf("provider[%q]", c.stored)
			state := stateOf(t, "1", resource("aws_a.a", stored, `{}`), resource("data.aws_a.a", stored+".west", `{}`))
			wantFindings(t, Setting{RootDir: rootWith(t, files)}.registries(state), want...)
		})
	}
}
