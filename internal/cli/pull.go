package cli

import (
	"encoding/json"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func newPullCommand(f *factory) *cobra.Command {
	return &cobra.Command{
		Use:     "pull",
		GroupID: groupLook,
		Short:   "Print the stored bytes",
		Long: `Print exactly the bytes that are stored, even if they are not a readable state.

Secrets are included. On a terminal, and only there, control characters are
escaped. With --json the state is the document's "state" field.`,
		Example: `  tfsurgeon pull > backup.tfstate
  tfsurgeon pull --workspace staging | jq .serial`,
		Args:              arguments(0, 0),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			target, err := f.Target(cmd.Context())
			if err != nil {
				return err
			}
			data, err := session.ReadBytes(cmd.Context(), target)
			if err != nil {
				return err
			}
			location := target.Store.Location()
			state, err := statefile.Parse(data)
			switch {
			case err == nil:
				f.NoticeEncoding(target, state)
			case f.flags.json:
				return fmt.Errorf("%s: %w\nWithout --json, pull prints the bytes as they are", location, err)
			default:
				f.Warnf("%s: %v", location, err)
			}
			if f.flags.json {
				return f.result(struct {
					Location string          `json:"location"`
					State    json.RawMessage `json:"state"`
				}{location, state.Text()})
			}
			return f.printData(data)
		},
	}
}

// printData writes bytes exactly, unless a terminal would act on them.
func (f *factory) printData(data []byte) error {
	if termtext.IsTerminal(f.out) {
		data = []byte(termtext.Text(string(data)))
	}
	_, err := f.out.Write(data)
	return err
}
