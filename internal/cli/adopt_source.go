package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/propose"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

// adoptSources make the ways to name many objects. Each adds its own flags to the adopt command.
var adoptSources = []func(f *factory, cmd *cobra.Command) adoptSource{newInventorySource, newDiscoverSource, newPlannedSource}

// adoptSource finds the objects of a batch.
type adoptSource struct {
	// flag selects the source. Its options are refused without it.
	flag    string
	options []string
	// prepare, if not nil, runs before the lock is taken.
	prepare func(ctx context.Context) error
	// requests runs under the state's lock. No request means nothing to do.
	requests func(ctx context.Context, w *write, b *batch) ([]engine.Request, error)
}

// batch is what the adopt command and the selected source tell each other.
type batch struct {
	propose.Batch

	// others holds --also, --states and --allow-unread-state. A source that uses them lists them among its options.
	others          otherstates.Choices
	strict, verbose bool
	// options are those of the adoption, without its requests.
	options engine.Options

	// advice follows an error of Terraform's that ends the whole batch.
	advice string
	// refusal is why the source requests nothing. The batch fails with it, and still reports what was found.
	refusal error
	// incomplete says that the source may have missed objects. The batch ends with it, after adopting the rest.
	incomplete error
}

// selectSource returns the source that the flags choose, or nil for ADDR ID.
func selectSource(cmd *cobra.Command, sources []adoptSource) (selected *adoptSource, err error) {
	owners := map[string][]string{}
	allowed := map[string]bool{}
	for i, source := range sources {
		if cmdline.Given(cmd.Flags(), source.flag) && selected != nil {
			return nil, cmdline.Errorf("--%s and --%s exclude each other", selected.flag, source.flag)
		} else if cmdline.Given(cmd.Flags(), source.flag) {
			selected = &sources[i]
		}
		for _, option := range source.options {
			owners[option] = append(owners[option], "--"+source.flag)
			allowed[option] = allowed[option] || cmdline.Given(cmd.Flags(), source.flag)
		}
	}
	for _, source := range sources {
		for _, option := range source.options {
			searchesForBlock := selected == nil && cmd.Flags().NArg() == 1 && slices.Contains(owners[option], "--planned")
			if cmdline.Given(cmd.Flags(), option) && !allowed[option] && !searchesForBlock {
				return nil, cmdline.Errorf("--%s needs %s", option, strings.Join(owners[option], " or "))
			}
		}
	}
	return selected, nil
}
