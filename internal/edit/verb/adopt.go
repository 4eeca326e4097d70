package verb

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Adopt has the flags of `adopt` for one object. It is no Verb, since it takes plans to make its edit.
// A command sets Mode and MaxRounds to their defaults before it declares them, and a script leaves them zero.
type Adopt struct {
	Mode, Provider, Like, Out                       string
	Set, AllowUnread, AllowUpdate                   []string
	MaxRounds                                       int
	AllowUnverified, AllowDuplicate, UnsetVariables bool
}

// Declare implements Flagged.
func (a *Adopt) Declare(flags Flags) {
	flags.StringVar(&a.Mode, "mode", a.Mode, "get the entry by `MODE`: auto, import or skeleton")
	flags.StringVar(&a.Provider, "provider", "", "give a generated block the provider configuration `NAME[.ALIAS]`")
	flags.StringArrayVar(&a.Set, "set", nil, "write `PATH=VALUE` into the entry before it is refreshed; repeatable")
	flags.StringVar(&a.Like, "like", "", "shape a skeleton on the managed object at `ADDR`")
	if flags.Lookup("allow-unverified") == nil { // A command has it among the write flags.
		flags.BoolVar(&a.AllowUnverified, "allow-unverified", false, "")
	}
	DeclareAllowUnread(flags.FlagSet, &a.AllowUnread)
	flags.StringArrayVar(&a.AllowUpdate, "allow-update", nil, "adopt although the next apply updates `[ADDR.]PATH` in place; repeatable, * for any")
	flags.BoolVar(&a.AllowDuplicate, "allow-duplicate", false, "accept an object that looks like one already in the state, or in another workspace")
	flags.IntVar(&a.MaxRounds, "max-rounds", a.MaxRounds, "spend at most `N` plans on corrections")
	flags.StringVar(&a.Out, "out", "", "add new blocks to the root module's `FILE` (default adopted.tf, and imports.tf for import blocks)")
	flags.BoolVar(&a.UnsetVariables, "unset-variables", false, "write no file with the values of the variables that stand for secrets")
}

// DeclareAllowUnread declares the flag of every command that adopts.
func DeclareAllowUnread(flags *pflag.FlagSet, paths *[]string) {
	flags.StringArrayVar(paths, "allow-unread-value", nil, "accept that the content or secret at `[ADDR.]PATH` could not be read from the object; repeatable, * for any")
}

// Check refuses a value that its flag does not take.
func (a *Adopt) Check(flags *pflag.FlagSet) error {
	if !slices.Contains([]string{"", "auto", "import", "skeleton"}, a.Mode) {
		return cmdline.Errorf("--mode is auto, import or skeleton")
	}
	if flags.Changed("max-rounds") && a.MaxRounds < 1 {
		return cmdline.Errorf("--max-rounds must be at least 1")
	}
	for _, assignment := range a.Set {
		if !strings.Contains(assignment, "=") {
			return cmdline.Errorf("--set takes PATH=VALUE")
		}
	}
	return nil
}

// Secrets are the values of Set that must show nowhere.
func (a *Adopt) Secrets() []string {
	var secrets []string
	for _, assignment := range a.Set {
		name, value, _ := strings.Cut(assignment, "=")
		path, err := statefile.ParsePath(name)
		if err == nil && looksSecret(path, value) {
			secrets = append(secrets, value)
		}
	}
	return secrets
}
