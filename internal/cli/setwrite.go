package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/legacyupgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/repair"
	"github.com/tfsurgeon/tfsurgeon/internal/write/setwrite"
)

// addSetWriteFlags is for a command that can write to each state of a set. oneState are its flags that cannot.
func addSetWriteFlags(cmd *cobra.Command, f *factory, flags *writeFlags, oneState ...string) {
	addSetFlags(cmd, f)
	cmd.Flags().BoolVar(&flags.verbose, "verbose", false, "with --states, show each state's own preview")
	cmdline.Needs(cmd.Flags(), "states", "verbose")
	for _, name := range oneState {
		cmdline.Exclusive(cmd.Flags(), "states", name)
	}
}

// setCommand gives the parts of a run, and counts the files that it has passed over.
type setCommand func(ctx context.Context, run *setwrite.Run) (parts []*setwrite.Part, passedOver int, err error)

// writeEach runs a command on each state of the set that the flags name.
func (f *factory) writeEach(cmd *cobra.Command, flags *writeFlags, prepare func(context.Context, *setwrite.Run, *session.Session, stateset.Member) (setwrite.Change, error)) error {
	words := slices.Concat([]string{cmd.Name()}, cmd.Flags().Args(), flagsForOneState(cmd))
	return f.writeSet(cmd, flags, func(ctx context.Context, run *setwrite.Run) ([]*setwrite.Part, int, error) {
		set, err := f.FindSet(ctx)
		return setwrite.Parts(set, words, func(ctx context.Context, sess *session.Session, m stateset.Member) (setwrite.Change, error) {
			return prepare(ctx, run, sess, m)
		}), set.PassedOver, err
	})
}

// writeSet is writeTo for a set: prepare, show, ask once, write.
func (f *factory) writeSet(cmd *cobra.Command, flags *writeFlags, command setCommand) (err error) {
	ctx := cmd.Context()
	opts := setwrite.Options{ReleaseDeadLocks: flags.releaseDeadLocks, Request: f.request(cmd), Verbose: flags.verbose}
	if opts.Options, err = f.writeOptions(cmd, flags); err != nil {
		return err
	}
	if f.flags.json {
		opts.Document = editDocument
	}
	run, err := setwrite.Open(ctx, f.Session, opts)
	if err != nil {
		return err
	}
	defer run.Close()
	parts, passedOver, err := command(ctx, run)
	if err != nil {
		return err
	}
	if err := run.Prepare(ctx, parts, passedOver); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.result(setDocumentOf(run))) }()
	run.Preview(f.screen())
	if ready := setwrite.CountStates(run.With(setwrite.Ready)); ready > 0 {
		if proceed, err := f.approve(ctx, flags); !proceed {
			return errors.Join(err, setError(run))
		}
		// Said beforehand, since a run that is killed says nothing more.
		fmt.Fprintf(f.errOut, "Writing %s, as %s.\n", termtext.Count(ready, "state"), run.ID)
	}
	if !run.DryRun {
		err = run.Write(ctx)
	}
	fmt.Fprintln(f.screen(), run.Summary())
	run.PrintNext(f.screen())
	if run.Wrote() || run.Resumed {
		undo := f.Command(locate.Target{}, "undo", run.ID)
		fmt.Fprintln(f.screen(), "To take it all back:", undo)
	}
	return errors.Join(err, setError(run))
}

// request tells a repeated command from any other, whichever flags it has gained to get further.
func (f *factory) request(cmd *cobra.Command) string {
	dir, _ := filepath.Abs(f.Dir) // Without one, no state is found either.
	words := []string{cmd.Name(), dir, f.Workspace, f.Shard.String()}
	for _, word := range slices.Concat(cmd.Flags().Args(), f.States) {
		words = append(words, secret.WithoutCredentials(word))
	}
	return strings.Join(words, "\x00")
}

// flagsForOneState are those that were given, but for the global ones, the set's own and the answer to the question.
func flagsForOneState(cmd *cobra.Command) []string {
	var names []string
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		isGlobal := cmd.Root().PersistentFlags().Lookup(flag.Name) != nil
		if !isGlobal && !slices.Contains([]string{"states", "shard", "verbose", "parallelism", "yes"}, flag.Name) {
			names = append(names, flag.Name)
		}
	})
	return cmdline.Words(cmd.Flags(), names)
}

// setError names each state that failed or has something left to do.
func setError(run *setwrite.Run) error {
	var lines []string
	var causes []error
	for _, part := range run.Problems() {
		lines = append(lines, "  "+part.Member.Name()+": "+strings.ReplaceAll(part.Message, "\n", "\n    "))
		causes = append(causes, part.Err)
	}
	if len(causes) == 0 {
		return nil
	}
	all := termtext.Count(setwrite.CountStates(run.Parts), "state")
	err := fmt.Errorf("not done in %d of %s:\n%s", setwrite.CountStates(run.Problems()), all, strings.Join(lines, "\n"))
	return codedError{err, sharedExitCode(causes)}
}

// setDocument is the JSON of every write across a set.
type setDocument struct {
	Written    bool           `json:"written"`
	Verdict    verify.Level   `json:"verdict,omitempty"`
	Run        string         `json:"run,omitempty"`
	Results    []partDocument `json:"results"`
	Unapplied  int            `json:"unapplied"`
	PassedOver int            `json:"passed_over"`
}

type partDocument struct {
	State        string          `json:"state"`
	Workspace    string          `json:"workspace,omitempty"`
	Status       setwrite.Status `json:"status"`
	Verdict      verify.Level    `json:"verdict,omitempty"`
	Transactions []string        `json:"transactions"`
	Error        *errorDocument  `json:"error,omitempty"`
	// The rest is what the command prints of one state.
	Change    *proposalDocument     `json:"change,omitempty"`
	Upgrade   *legacyupgrade.Report `json:"upgrade,omitempty"`
	Repair    *repair.Report        `json:"repair,omitempty"`
	Migration *migrationDocument    `json:"migration,omitempty"`
}

func setDocumentOf(run *setwrite.Run) setDocument {
	document := setDocument{Written: run.Wrote(), Verdict: run.Level(), Unapplied: run.Coverage.Unapplied, PassedOver: run.Coverage.PassedOver}
	if run.Wrote() || run.Resumed {
		document.Run = run.ID
	}
	for _, part := range run.Parts {
		change := part.Change
		entry := partDocument{
			State: part.Member.State, Workspace: part.Member.Target.Workspace, Status: part.Status,
			Verdict: change.Level, Transactions: change.Transactions,
		}
		entry.Change, _ = change.Document.(*proposalDocument)
		entry.Migration, _ = change.Document.(*migrationDocument)
		entry.Upgrade, _ = change.Report.(*legacyupgrade.Report)
		entry.Repair, _ = change.Report.(*repair.Report)
		if part.Err != nil {
			entry.Error = &errorDocument{Message: part.Message, ExitCode: exitCode(part.Err)}
		}
		document.Results = append(document.Results, entry)
	}
	return document
}

// editDocument outlives its write, so it must not hold on to the states.
func editDocument(w *pipeline.Write) any {
	document := proposalDocumentOf(w)
	for i, side := range document.States {
		document.States[i].Changes = side.Changes.Detached()
	}
	return &document
}
