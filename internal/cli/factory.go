package cli

import (
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// factory gives commands what they share. It makes nothing until asked.
type factory struct {
	*session.Session
	args      []string // the command line, as typed
	respelled []string // and as cobra is given it
	flags     globalFlags
	command   *cobra.Command // the one that runs
	// refusedSettings are global flags that the running command does not accept.
	refusedSettings []hint.Setting
	writes          bool // the command has the write flags
	completing      bool // a shell is asking, so say nothing

	in       io.Reader
	out      *output   // results; under --json, use result instead
	errOut   io.Writer // progress, notices and questions
	progress *planreport.Progress

	document json.RawMessage
	warned   sync.Map // each warning that has been printed
}

func newFactory(version string, streams Streams) *factory {
	f := &factory{in: streams.In, out: &output{w: streams.Out}, errOut: streams.Err, progress: planreport.NewProgress(streams.Err)}
	f.Session = session.New(session.Options{Version: version, Stdin: streams.In, Frontend: f}, session.Listener{
		Warning: f.printWarning, Progress: func(e tfrun.Event) { f.progress.Event(e) },
	})
	return f
}

func (f *factory) printWarning(text string) {
	_, repeated := f.warned.LoadOrStore(text, true)
	if !f.completing && !repeated {
		f.progress.Stop()
		fmt.Fprintf(f.errOut, "%s %s\n", f.errStyle().Yellow("Warning:"), termtext.Text(text))
	}
}

func (f *factory) style() termtext.Style    { return termtext.StyleFor(f.out, f.flags.noColor) }
func (f *factory) errStyle() termtext.Style { return termtext.StyleFor(f.errOut, f.flags.noColor) }
