package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// valueArgument is a command's annotation that gives the position of an argument that may be a secret.
const valueArgument = "value-argument"

const omitted = "..."

// decisionFlags assign no secret, and whoever reads the history needs to see what was decided.
var decisionFlags = []string{"choose", "discard", "keep", "provider"}

// commandLine spells the running command for the journal and the lock. It is made before
// anything is known about the state, so it leaves out whatever could be a secret.
func (f *factory) commandLine(cmd *cobra.Command) string {
	const mostWords = 20
	words := strings.Fields(cmd.CommandPath())
	for i, arg := range cmd.Flags().Args() {
		if strconv.Itoa(i) == cmd.Annotations[valueArgument] {
			arg = omitted
		}
		words = append(words, secret.WithoutCredentials(arg))
	}
	if len(words) > mostWords {
		words = append(words[:mostWords], omitted)
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		for _, value := range cmdline.Values(flag) {
			value = secret.WithoutCredentials(value)
			if name, _, assigns := strings.Cut(value, "="); assigns && !slices.Contains(decisionFlags, flag.Name) {
				value = name + "=" + omitted
			}
			if flag.NoOptDefVal == value && value != "" {
				words = append(words, "--"+flag.Name)
			} else {
				words = append(words, "--"+flag.Name+"="+value)
			}
		}
	})
	return termtext.Command(words...)
}
