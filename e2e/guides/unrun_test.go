package guides

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var programCall = regexp.MustCompile(`(?:^|\s)((?:tfsurgeon|terraform|tofu|git|aws|make|cp|cat|mkdir) [^{=].*)`)

// notRun returns the commands on a page that are neither among those that ran nor the start of one.
// Code such as `mv --infer` is a command too, and a subcommand's bare name is not.
func notRun(page []block, ran []string, subcommands map[string]bool) (commands []string) {
	page = slices.DeleteFunc(slices.Clone(page), func(b block) bool { return b.language == "console" })
	for _, line := range codeLines(page) {
		line = strings.TrimSpace(line)
		if word, rest, _ := strings.Cut(line, " "); subcommands[word] && rest != "" && !strings.HasPrefix(rest, "{") {
			line = "tfsurgeon " + line
		}
		call := programCall.FindStringSubmatch(line)
		if call != nil && !slices.ContainsFunc(ran, func(run string) bool { return strings.HasPrefix(run+" ", call[1]+" ") }) {
			commands = append(commands, call[1])
		}
	}
	return commands
}

func TestACommandThatIsOnlyShownIsCaught(t *testing.T) {
	t.Parallel()
	page := splitBlocks(strings.Join([]string{
		"Use `mv`, as in `mv --infer` or `tfsurgeon mv`. Not `mv --in`, and then `terraform apply`.",
		"    tfsurgeon undo",
		"```yaml", "# ci.yml", "- run: tfsurgeon run", "```",
		"```hcl", "# main.tf", "terraform {}", "mv {}", "```",
	}, "\n"))
	want := []string{"tfsurgeon undo", "tfsurgeon mv --in", "terraform apply", "tfsurgeon run"}
	if diff := cmp.Diff(want, notRun(page, []string{"tfsurgeon mv --infer --yes"}, map[string]bool{"mv": true})); diff != "" {
		t.Error(diff)
	}
}

var (
	leadingDir  = regexp.MustCompile(`^-C \S+ `)
	leadingFlag = regexp.MustCompile(`^--[\w-]*`)
)

func TestFlagsInAGuidesProseBelongToItsCommands(t *testing.T) {
	t.Parallel()
	help := helpCache{}
	for _, name := range pages(t) {
		code := codeLines(readExample(t, name))
		known := map[string]bool{}
		for _, line := range code {
			for _, match := range invocation.FindAllStringSubmatch(line, -1) {
				command, _, _ := strings.Cut(leadingDir.ReplaceAllString(match[1], ""), " ")
				for flag := range help.usage(t, command).takesValue {
					known[flag] = true
				}
			}
		}
		for _, line := range code {
			if flag := leadingFlag.FindString(line); flag != "" && !known[flag] {
				t.Errorf("%s: none of its commands has the flag %s", name, flag)
			}
		}
	}
}
