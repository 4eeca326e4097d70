package tfrun

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// Import runs `terraform import` in the scratch copy and returns the new state.
func (r *Runner) Import(ctx context.Context, in Input, addr, id string) ([]byte, error) {
	state, err := r.rewrite(ctx, in, Event{Phase: PhaseImport, Address: addr, Count: 1}, func(s *scratch) error {
		return s.tf.Import(ctx, addr, id, tfexec.Lock(false), tfexec.Backup("-"), tfexec.Reattach(s.reattach(ctx)))
	})
	if failure, ok := errors.AsType[*Error](err); ok && failure.Command == string(PhaseImport) {
		for i, d := range failure.Diagnostics {
			if d.Address == "" && d.Range == nil {
				failure.Diagnostics[i].Address = addr
			}
		}
	}
	return state, err
}

// rewrite runs a command that writes the scratch state, and returns that state.
func (r *Runner) rewrite(ctx context.Context, in Input, start Event, command func(*scratch) error) (state []byte, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	err = r.with(ctx, in, true, func(s *scratch) error {
		s.progress(start)
		_, err := s.run(ctx, string(start.Phase), func(out *output) error {
			s.tf.SetStdout(out)
			return command(s)
		})
		if err != nil {
			return err
		}
		if state, err = os.ReadFile(s.statePath()); err != nil {
			return fmt.Errorf("%s %s left no state: %w", s.binary.Name, start.Phase, err)
		}
		return nil
	})
	return state, err
}

// Validate validates the configuration with files laid over it. What is wrong
// with it comes back as diagnostics; an error means that it could not be checked.
func (r *Runner) Validate(ctx context.Context, files map[string][]byte) ([]tfplan.Diagnostic, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	var diags []tfplan.Diagnostic
	err := r.with(ctx, Input{Files: files}, true, func(s *scratch) (err error) {
		diags, err = s.validate(ctx)
		return err
	})
	return diags, err
}

func (s *scratch) validate(ctx context.Context) ([]tfplan.Diagnostic, error) {
	if s.binary.Legacy() {
		return nil, &UnsupportedError{Binary: s.binary, What: "validate in JSON"}
	}
	s.progress(Event{Phase: PhaseValidate})
	out, err := s.run(ctx, "validate", func(out *output) error {
		result, err := s.runValidate(ctx, &out.stderr)
		if err != nil {
			return err
		}
		for _, d := range result.Diagnostics {
			out.diagnostics = append(out.diagnostics, fromJSON(d))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if err := (&Error{Tool: s.binary.Name, Command: "validate", Diagnostics: out.diagnostics}); needsInit(err) {
		return nil, err
	}
	return out.diagnostics, nil
}

// runValidate does without terraform-exec where there is a proxy, since that cannot be told of one for this command.
func (s *scratch) runValidate(ctx context.Context, stderr io.Writer) (*tfjson.ValidateOutput, error) {
	info := s.reattach(ctx)
	if info == nil {
		return s.tf.Validate(ctx)
	}
	reattach, err := json.Marshal(info)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, s.binary.Path, "validate", "-no-color", "-json")
	cmd.Dir = s.dir
	cmd.Env = append(environOf(s.env), "TF_IN_AUTOMATION=1", "TF_REATTACH_PROVIDERS="+string(reattach))
	cmd.Stderr = stderr
	cmd.WaitDelay = stopGrace
	killWithProviders(cmd)
	printed, runErr := cmd.Output()
	// An invalid configuration gives its diagnostics, and exit code 1.
	var result tfjson.ValidateOutput
	if err := json.Unmarshal(printed, &result); err != nil {
		return nil, cmp.Or(runErr, err)
	}
	return &result, nil
}

// UnsupportedError says that the binary is too old for what was asked.
type UnsupportedError struct {
	Binary Binary
	What   string
}

func (e *UnsupportedError) Error() string {
	return fmt.Sprintf("%s cannot %s: that takes a later version", e.Binary, e.What)
}

// Hint implements hint.Hinter.
func (e *UnsupportedError) Hint(frontend hint.Frontend) string {
	return hint.Sprintf(frontend, "Name one with %s.", hint.Terraform)
}

func (e *UnsupportedError) Unwrap() error { return errors.ErrUnsupported }
