package compat

import (
	"go/constant"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/cli"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
)

// commands returns the root and every command below it, hidden ones too.
func commands(root *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{root}
	for _, sub := range root.Commands() {
		all = append(all, commands(sub)...)
	}
	return all
}

// nameOf is a command as it is typed after the program's name, or that name for the root.
func nameOf(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), "tfsurgeon ") }

// mostArguments is above every fixed limit, so a command that takes this many has none.
const mostArguments = 4

func TestCommandsAndFlags(t *testing.T) {
	t.Parallel()
	var l list
	root := cli.Tree()
	synonyms := flagSynonyms(t, root)
	for _, cmd := range commands(root) {
		name := nameOf(cmd)
		l.addf("%s: command", name)
		for _, alias := range cmd.Aliases {
			l.addf("%s: alias %s", name, alias)
		}
		for count := range mostArguments + 1 {
			if cmd.Args != nil && cmd.Args(cmd, slices.Repeat([]string{"word"}, count)) == nil {
				l.addf("%s: argument count %d", name, count)
			}
		}
		add := func(flag *pflag.Flag) {
			l.addf("%s: --%s %s, default %q", name, flag.Name, flag.Value.Type(), flag.DefValue)
			if flag.NoOptDefVal != "" && flag.Value.Type() != "bool" {
				l.addf("%s: --%s alone means %q", name, flag.Name, flag.NoOptDefVal)
			}
			if flag.Shorthand != "" {
				l.addf("%s: --%s is also -%s", name, flag.Name, flag.Shorthand)
			}
			for _, synonym := range synonyms[flag.Name] {
				l.addf("%s: --%s is also --%s", name, flag.Name, synonym)
			}
			for _, spelling := range append([]string{flag.Name}, synonyms[flag.Name]...) {
				if !takesOneDash(t, cmd, spelling, flag) {
					t.Errorf("this is a compatibility break: %s does not take -%s, as Terraform would spell it", name, spelling)
				}
			}
		}
		cmd.LocalFlags().VisitAll(add)
		cmd.InheritedFlags().VisitAll(add)
	}
	l.check(t, "commands.txt")
}

// flagSynonyms finds, among all the strings in the commands' source, those that are read as another flag's name.
func flagSynonyms(t *testing.T, root *cobra.Command) map[string][]string {
	synonyms := map[string][]string{}
	for _, expression := range source(t, "internal/cli").TypesInfo.Types {
		if expression.Value == nil || expression.Value.Kind() != constant.String {
			continue
		}
		word := constant.StringVal(expression.Value)
		if name := string(root.GlobalNormalizationFunc()(nil, word)); name != word && !slices.Contains(synonyms[name], word) {
			synonyms[name] = append(synonyms[name], word)
		}
	}
	return synonyms
}

// takesOneDash has the command line parsed, and stops at the help. A refusal of the value counts, as it names the flag.
func takesOneDash(t *testing.T, cmd *cobra.Command, spelling string, flag *pflag.Flag) bool {
	var stderr strings.Builder
	args := slices.Concat(strings.Fields(cmd.CommandPath())[1:], []string{"-" + spelling + "=1", "--help"})
	return cli.Run(t.Context(), "", args, cli.Streams{Out: io.Discard, Err: &stderr}) == 0 ||
		strings.Contains(stderr.String(), "invalid argument") && strings.Contains(stderr.String(), "--"+flag.Name+`"`)
}

func TestFindingCodes(t *testing.T) {
	t.Parallel()
	var l list
	for _, code := range doctor.Codes() { // Importing cli has registered them all.
		l.addf("%s", code)
	}
	l.check(t, "findings.txt")
}
