package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// factory gives commands what they share. It makes nothing until asked.
type factory struct {
	version    string
	flags      globalFlags
	completing bool // a shell is asking, so say nothing

	in       io.Reader
	out      *output   // results; under --json, use result instead
	errOut   io.Writer // progress, notices and questions
	progress *render.Progress

	scrubber secret.Scrubber
	marked   secret.Marked
	runners  map[place]*tfrun.Runner
	document json.RawMessage
	// firstRead speeds up reading the others, which are mostly versions of it.
	firstRead *statefile.State
}

type place struct{ dir, workspace string }

func newFactory(version string, streams Streams) *factory {
	return &factory{
		version: version, in: streams.In, out: &output{w: streams.Out}, errOut: streams.Err,
		progress: render.NewProgress(streams.Err), runners: map[place]*tfrun.Runner{},
	}
}

func (f *factory) close() {
	for _, runner := range f.runners {
		if err := runner.Close(); err != nil {
			f.warn("the scratch copy could not be removed: %v", err)
		}
	}
}

func (f *factory) style() render.Style    { return render.StyleFor(f.out, f.flags.noColor) }
func (f *factory) errStyle() render.Style { return render.StyleFor(f.errOut, f.flags.noColor) }

// stdin is standard input, whose reads end with ctx.
func (f *factory) stdin(ctx context.Context) io.Reader { return interruptible{ctx, f.in} }

// warn prints a notice on standard error. Pass Terraform's text through scrub first.
func (f *factory) warn(format string, args ...any) {
	if f.completing {
		return
	}
	f.progress.Stop()
	fmt.Fprintf(f.errOut, "%s %s\n", f.errStyle().Yellow("Warning:"), render.Text(fmt.Sprintf(format, args...)))
}

// result sets the object that --json prints when the command ends, beside
// format_version and any error. It replaces an earlier one, and masks nothing.
func (f *factory) result(document any) (err error) {
	if f.document, err = encode(document); err == nil && f.document[0] != '{' {
		f.document, err = nil, errors.New("a command's JSON result must be an object")
	}
	return err
}

func encode(document any) (json.RawMessage, error) {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(document)
	return bytes.TrimSpace(buffer.Bytes()), err
}

// journal opens the record of transactions.
func (f *factory) journal() (*journal.Journal, error) {
	home, err := journal.Home()
	if err != nil {
		return nil, err
	}
	return journal.Open(home), nil
}

// root describes target's root module. For a bare state that is the working directory.
func (f *factory) root(target locate.Target) tfrun.Root {
	home, _ := journal.Home() // without one, schemas are not cached
	return tfrun.Root{
		Dir: cmp.Or(target.RootDir, f.flags.dir, "."), Workspace: target.Workspace, Binary: f.flags.terraform,
		Vars: f.flags.vars, VarFiles: f.flags.varFiles, Home: home, Progress: f.progress.Event,
	}
}

// runner returns the Runner for target's root module. It is closed at exit.
func (f *factory) runner(target locate.Target) *tfrun.Runner {
	root := f.root(target)
	key := place{root.Dir, root.Workspace}
	if f.runners[key] == nil {
		f.runners[key] = tfrun.New(root)
	}
	return f.runners[key]
}

// secrets returns the masking policy for target's objects.
func (f *factory) secrets(target locate.Target) secret.Policy {
	return secret.Policy{Reveal: f.flags.showSensitive, Schema: secret.CachedSchemas(f.root(target)), Marked: &f.marked}
}

// protect keeps a state's secrets out of errors. readState does so itself.
func (f *factory) protect(target locate.Target, state *statefile.State) {
	f.marked.Add(state)
	f.scrubber.AddState(f.secrets(target), state)
}

// scrub removes the secrets of protected states, and of --var, from free text.
func (f *factory) scrub(text string) string {
	if f.flags.showSensitive {
		return text
	}
	for _, assignment := range f.flags.vars {
		if name, value, _ := strings.Cut(assignment, "="); secret.Name(name) {
			f.scrubber.Add(value)
		}
	}
	return f.scrubber.Text(text)
}
