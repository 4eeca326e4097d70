package otherstates

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// UnreadModule is another root module of the repository whose state could not be read.
type UnreadModule struct {
	Dir    string `json:"dir"`
	Reason string `json:"reason"`
	// Allowed means that the user agreed to go on without it.
	Allowed bool `json:"allowed"`

	// prefixes are the first words of the types that it can manage. None stands for all.
	prefixes []string
}

func (m UnreadModule) mayManage(resourceType string) bool {
	return len(m.prefixes) == 0 || slices.Contains(m.prefixes, tfconfig.DefaultProvider(resourceType).Name)
}

const (
	// mostNamedModules is how many root modules a message names.
	mostNamedModules = 10
	// longestReason is how much of a reason a message shows. JSON has the whole of it.
	longestReason = 240
)

// Permit returns nil if objects of these types may be taken for unmanaged: no unread state
// could manage one, or the user agrees to go on without those that could.
func (o *Others) Permit(ctx context.Context, types []string) error {
	var open []*UnreadModule
	for i, module := range o.Unread {
		if !module.Allowed && slices.ContainsFunc(types, module.mayManage) {
			open = append(open, &o.Unread[i])
		}
	}
	if len(open) == 0 {
		return nil
	}
	choice := consent.Choice{
		Stake:    fmt.Sprintf("Cannot read the state of %s in this repository:\n", termtext.Count(len(open), "other root module")),
		Question: "Go on without reading these states?",
	}
	for _, module := range open[:min(len(open), mostNamedModules)] {
		choice.Stake += fmt.Sprintf("  %s: %s\n", termtext.Line(module.Dir), Shorten(module.Reason))
		choice.Answers = append(choice.Answers, hint.AllowUnreadState.To(module.Dir))
	}
	if len(open) > mostNamedModules {
		choice.Stake += fmt.Sprintf("  and %d more\n", len(open)-mostNamedModules)
		choice.Answers = []hint.Choice{hint.AllowUnreadState.To(o.searched())}
	}
	choice.Stake += "An object found here may be theirs, and one that two states manage can be destroyed from either.\n" +
		"Run `terraform init` there, or name the folder with --also to have Terraform read it. Go on without it only if it manages none of these objects."
	err := o.choices.Ask.Get(ctx, choice)
	if err != nil {
		return err
	}
	for _, module := range open {
		module.Allowed = true
	}
	return nil
}

func (o *Others) searched() string {
	if o.Repository == "" {
		return "."
	}
	return o.Repository
}

// Print says whose objects were left alone, and whose could not be.
func (o *Others) Print(out io.Writer) {
	line := func(heading string, names []string) {
		if len(names) > 0 {
			fmt.Fprintln(out, termtext.Line(heading+": "+termtext.Some(names, mostNamedModules)))
		}
	}
	var unread []string
	for _, module := range o.Unread {
		unread = append(unread, module.Dir)
	}
	line("Other states read", o.Read)
	line("Other states not read", unread)
	line("Root modules with no backend and no state", o.Stateless)
	if o.Repository == "" {
		fmt.Fprintln(out, "This root module is in no repository. Name the other states of the account with --also.")
	}
}

// Shorten cuts the reason why a state is unreadable to fit a list.
func Shorten(reason string) string {
	runes := []rune(reason)
	if len(runes) <= longestReason {
		return reason
	}
	return string(runes[:longestReason]) + "..."
}
