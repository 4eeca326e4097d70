package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// completeAddresses is a ValidArgsFunction that offers the state's addresses.
func (f *factory) completeAddresses(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
	return f.completeFromState(cmd, typed, addresses)
}

func (f *factory) completeFirstAddress(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return f.completeAddresses(cmd, args, typed)
}

// completeFromState offers the candidates that start with what was typed.
func (f *factory) completeFromState(cmd *cobra.Command, typed string, candidates func(*statefile.State) []string) ([]string, cobra.ShellCompDirective) {
	if f.State == "-" {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	_, state, err := f.Load(cmd.Context())
	if err != nil {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	typed = strings.TrimPrefix(typed, "'")
	var offers []string
	for _, candidate := range candidates(state) {
		if strings.HasPrefix(candidate, typed) {
			offers = append(offers, termtext.Line(candidate))
		}
	}
	slices.Sort(offers)
	return slices.Compact(offers), cobra.ShellCompDirectiveNoFileComp
}

// completeWorkspaces offers the backend's workspaces.
func (f *factory) completeWorkspaces(cmd *cobra.Command, _ []string, _ string) ([]string, cobra.ShellCompDirective) {
	var names []string
	if target, err := f.Locate(cmd.Context(), locate.Options{State: f.State}); err == nil && target.Workspaces != nil {
		names, _ = target.Workspaces.List(cmd.Context())
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

func addresses(state *statefile.State) []string {
	return describeEach(state, func(o *statefile.Object) string { return o.Addr().String() })
}

func describeEach(state *statefile.State, describe func(*statefile.Object) string) []string {
	texts := make([]string, len(state.Objects()))
	for i, o := range state.Objects() {
		texts[i] = describe(o)
	}
	return texts
}
