package cli

import (
	"bytes"
	"encoding/json"
	"strings"
	"testing"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func eachCommand(parent *cobra.Command, visit func(*cobra.Command)) {
	for _, cmd := range parent.Commands() {
		if cmd.Name() != "completion" { // cobra's own
			visit(cmd)
			eachCommand(cmd, visit)
		}
	}
}

func TestHelpIsAlike(t *testing.T) {
	eachCommand(Tree(), func(cmd *cobra.Command) {
		path := cmd.CommandPath()
		if !unicode.IsUpper(rune(cmd.Short[0])) || strings.HasSuffix(cmd.Short, ".") || strings.Contains(cmd.Short, "\n") {
			t.Errorf("%s: the summary %q is not one capitalised line without a full stop", path, cmd.Short)
		}
		if !strings.Contains(cmd.Example, path) {
			t.Errorf("%s has no example", path)
		}
		if cmd.GroupID == groupChange && cmd.Name() != "tui" && cmd.Name() != "unlock" {
			for _, name := range []string{"dry-run", "yes", "lock-timeout", "verify", "allow-unverified"} {
				if cmd.Flag(name) == nil {
					t.Errorf("%s writes, and has no --%s", path, name)
				}
			}
		}
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			_, isList := flag.Value.(pflag.SliceValue)
			switch {
			case flag.Hidden:
			case !unicode.IsLower(rune(flag.Usage[0])) || strings.HasSuffix(flag.Usage, "."):
				t.Errorf("%s --%s: %q is not a phrase in lower case", path, flag.Name, flag.Usage)
			case strings.Contains(flag.Usage, "`") == (flag.Value.Type() == "bool"):
				t.Errorf("%s --%s: a flag names its value if, and only if, it takes one", path, flag.Name)
			case isList != strings.Contains(flag.Usage, "; repeat"):
				t.Errorf("%s --%s: a flag says that it can be repeated if, and only if, it can", path, flag.Name)
			}
		})
	})
}

func TestEveryFlagRefusesAnEmptyValue(t *testing.T) {
	eachCommand(Tree(), func(cmd *cobra.Command) {
		cmd.InheritedFlags() // joins them to its own
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !strings.HasPrefix(flag.Value.Type(), "string") {
				return
			}
			fresh, _, err := Tree().Find(strings.Fields(cmd.CommandPath())[1:])
			if err == nil {
				err = fresh.ParseFlags([]string{"--" + flag.Name + "="})
			}
			if err == nil {
				err = fresh.Root().PersistentPreRunE(fresh, nil)
			}
			if want := "--" + flag.Name + " was given an empty value"; err == nil || err.Error() != want {
				t.Errorf("%s: got %v, want %s", cmd.CommandPath(), err, want)
			}
		})
	})
}

func TestFlagsThatDoNotGoTogether(t *testing.T) {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"unset t.a p --remove --field":                 "--field and --remove exclude each other",
		"unset t.a p --remove --field=false --dry-run": "holds no Terraform configuration",
		"diff a b --json --markdown":                   "--markdown and --json exclude each other",
		"mv t.a t.b --out x.tf":                        "--out needs --emit",
		"mv t.a t.b --by-name":                         "--by-name needs --infer",
	} {
		var out bytes.Buffer
		code := Run(t.Context(), "", strings.Fields(line), Streams{In: strings.NewReader(""), Out: &out, Err: &out})
		if code != exitError || !strings.Contains(out.String(), want) {
			t.Errorf("%s: exit code %d, want %q in\n%s", line, code, want, &out)
		}
	}
}

func TestNoListOrMapIsNull(t *testing.T) {
	type inner struct{ List []string }
	type embedded struct{ Promoted []int }
	got, err := encode(struct {
		embedded
		Map      map[string]int
		Optional []string `json:",omitempty"`
		Pointer  *inner
		Elements []inner
		Any      any
		Raw      json.RawMessage
	}{Pointer: &inner{}, Elements: []inner{{}}, Any: inner{}})
	const want = `{"Promoted":[],"Map":{},"Pointer":{"List":[]},"Elements":[{"List":[]}],"Any":{"List":[]},"Raw":null}`
	if err != nil || string(got) != want {
		t.Errorf("got %s, %v\nwant %s", got, err, want)
	}
}
