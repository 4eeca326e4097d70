package tfrun

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// with stages in, calls do, and unstages. It runs init only when do fails for want of one. It calls do
// again after that, after it lacked a schema, or after a data source wrote to a new place. The caller holds r.mu.
func (r *Runner) with(ctx context.Context, in Input, withVars bool, do func(*scratch) error) (err error) {
	if err := r.offer(ctx, in.Others); err != nil {
		return err
	}
	s, err := r.open(ctx)
	if err != nil {
		return err
	}
	staged, err := s.stage(in, withVars)
	defer func() {
		s.progress(Event{Phase: PhaseDone})
		_ = os.Remove(s.planPath()) // Close removes one that stays
		if undoErr := staged.undo(); undoErr != nil {
			r.scratch = nil // leftovers would falsify the next run
			err = errors.Join(err, undoErr, s.remove())
		}
	}()
	if err != nil {
		return err
	}
	err = do(s)
	if needsInit(err) {
		if err := s.install(ctx); err != nil {
			return err
		}
		err = do(s)
	}
	if s.proxies.widen(err) {
		err = do(s)
	}
	repeat, clearErr := s.clearDiverted()
	if clearErr != nil || !repeat || ctx.Err() != nil {
		return cmp.Or(err, clearErr)
	}
	// An import has written the state by now.
	if err := staged.putState(in.State); err != nil {
		return err
	}
	return do(s)
}

func needsInit(err error) bool {
	var failure *Error
	if !errors.As(err, &failure) || failure.Command == "init" {
		return false
	}
	for _, d := range failure.Diagnostics {
		if d.Severity == tfplan.SeverityError && errtext.NeedsInit(d.Summary+"\n"+d.Detail) {
			return true
		}
	}
	return false
}

// run runs one command and turns its failure into an *Error.
func (s *scratch) run(ctx context.Context, command string, invoke func(*output) error) (*output, error) {
	if err := writeFile(s.logPath(), nil); err != nil {
		return nil, err
	}
	out := &output{progress: s.progress, counts: map[Phase]int{}, stored: s.storedObjects}
	stderr := &out.stderr
	s.tf.SetStderr(stderr)
	err := invoke(out)
	s.tf.SetStdout(nil) // terraform-exec keeps the last writer
	stderr.WriteString(s.proxies.end())
	out.diagnostics = append(out.diagnostics, parseTextDiagnostics(out.text.String())...)
	if err == nil {
		s.localise(out.diagnostics)
		return out, nil
	}
	stopOrphans(s.dir)
	if ctx.Err() != nil {
		return nil, fmt.Errorf("%s %s: %w", s.binary.Name, command, ctx.Err())
	}
	return nil, s.failure(command, out.diagnostics, stderr.String(), err)
}

func (s *scratch) failure(command string, diags []tfplan.Diagnostic, stderr string, cause error) *Error {
	e := &Error{Tool: s.binary.Name, Command: command}
	stderr, e.Stack = splitCrash(stripColour(stderr))
	e.Diagnostics = slices.Concat(diags, parseTextDiagnostics(stderr))
	e.Crashed = e.Stack != ""
	if len(e.Errors()) == 0 {
		summary, _, _ := strings.Cut(cause.Error(), "\n")
		e.Diagnostics = append(e.Diagnostics, tfplan.Diagnostic{Severity: tfplan.SeverityError, Summary: summary, Detail: strings.TrimSpace(stderr)})
	}
	for _, d := range e.Diagnostics {
		e.Crashed = e.Crashed || errtext.ProviderCrashed(d.Summary)
	}
	log, _ := os.ReadFile(s.logPath())
	e.Logged = recoverAddresses(e.Diagnostics, string(log))
	s.localise(e.Logged)
	s.localise(e.Diagnostics)
	return e
}

// output reads a command's standard output as it arrives, in JSON or as text.
type output struct {
	progress func(Event)
	counts   map[Phase]int
	// stored counts the objects that a refresh will read, or gives 0.
	stored      func() int
	stderr      bytes.Buffer
	partial     []byte
	text        strings.Builder
	diagnostics []tfplan.Diagnostic
}

func (o *output) Write(p []byte) (int, error) {
	o.partial = append(o.partial, p...)
	for {
		line, rest, complete := bytes.Cut(o.partial, []byte("\n"))
		if !complete {
			return len(p), nil
		}
		if !o.readJSON(line) {
			o.readText(stripColour(strings.TrimSuffix(string(line), "\r")))
		}
		o.partial = rest
	}
}

func (o *output) readJSON(line []byte) bool {
	type subject struct {
		Resource  struct{ Addr string }
		Importing *struct{}
	}
	var msg struct {
		Type         string
		Hook, Change subject
		Diagnostic   tfjson.Diagnostic
	}
	if json.Unmarshal(line, &msg) != nil || msg.Type == "" {
		return false
	}
	switch {
	case msg.Type == "diagnostic":
		o.diagnostics = append(o.diagnostics, fromJSON(msg.Diagnostic))
	case msg.Type == "refresh_start":
		o.report(PhaseRefresh, msg.Hook.Resource.Addr)
	case msg.Type == "apply_start": // in a plan, only data sources
		o.report(PhaseRead, msg.Hook.Resource.Addr)
	case msg.Type == "planned_change" && msg.Change.Importing != nil:
		o.report(PhaseImport, msg.Change.Resource.Addr)
	}
	return true
}

func (o *output) readText(line string) {
	o.text.WriteString(line + "\n")
	if address, _, ok := strings.Cut(line, ": Refreshing state..."); ok {
		o.report(PhaseRefresh, address)
	}
}

func (o *output) report(phase Phase, address string) {
	o.counts[phase]++
	event := Event{Phase: phase, Address: address, Count: o.counts[phase]}
	if phase == PhaseRefresh && event.Count <= o.stored() {
		event.Total = o.stored()
	}
	o.progress(event)
}
