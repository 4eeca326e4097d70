package tfrun

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// QueryFile is what diagnostics call the list blocks of a query.
const QueryFile = scratchPrefix + "lists.tfquery.hcl"

// Listed is an object that a list block found. Values holds secrets.
type Listed struct {
	Address     string                     `json:"address"` // of the list block
	DisplayName string                     `json:"display_name"`
	Identity    map[string]json.RawMessage `json:"identity"`
	Values      json.RawMessage            `json:"resource_object"`
}

// QueryResult is what a query gave, by the address of each list block.
type QueryResult struct {
	Found map[string][]Listed
	// Ended has an entry for each list that started. It stays false for one that failed.
	Ended map[string]bool
	// Failure is nil if Terraform reported no error.
	Failure *Error
	// Stalled means that the run was cut short, and so lost its diagnostics.
	Stalled bool
}

type noQueryError struct{ binary Binary }

func (e noQueryError) Error() string {
	return fmt.Sprintf("%s cannot list objects here: where the providers do not run behind the proxy, that takes Terraform 1.14 or later", e.binary)
}

func (noQueryError) Hint(frontend hint.Frontend) string {
	return hint.Sprintf(frontend, "Name the real binary with %s, or write an inventory for `tfsurgeon adopt --from FILE`.", hint.Terraform.To("PATH"))
}

func (noQueryError) Unwrap() error { return errors.ErrUnsupported }

// CanQuery gives an errors.ErrUnsupported if the binary has no query command.
func (r *Runner) CanQuery(ctx context.Context) error {
	binary, err := r.Binary(ctx)
	if err == nil && (binary.OpenTofu || !binary.AtLeast("1.14.0")) {
		return noQueryError{binary}
	}
	return err
}

// Query runs list blocks in place of the user's own. It gives up once no list
// has started or ended for as long as patience.
func (r *Runner) Query(ctx context.Context, state, lists []byte, patience time.Duration) (result *QueryResult, err error) {
	if err := r.CanQuery(ctx); err != nil {
		return nil, err
	}
	dir, err := r.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	entries, _ := os.ReadDir(dir) // making the scratch copy reports an unreadable one
	for _, e := range entries {
		if strings.HasSuffix(e.Name(), ".tfquery.hcl") || strings.HasSuffix(e.Name(), ".tfquery.json") {
			files[e.Name()] = nil
		}
	}
	files[QueryFile] = lists
	r.mu.Lock()
	defer r.mu.Unlock()
	err = r.with(ctx, Input{State: state, Files: files}, true, func(s *scratch) (err error) {
		result, err = s.query(ctx, patience)
		if err == nil && result.Failure != nil && needsInit(result.Failure) {
			return result.Failure
		}
		return err
	})
	return result, err
}

// query does without terraform-exec, which hangs on a line of more than 64 KB and rounds numbers.
func (s *scratch) query(ctx context.Context, patience time.Duration) (*QueryResult, error) {
	s.progress(Event{Phase: PhaseList})
	running, stop := context.WithCancel(ctx)
	defer stop()
	watchdog := time.AfterFunc(patience, stop)
	watchdog.Stop() // until the first list starts
	defer watchdog.Stop()

	out := &queryOutput{
		result:   QueryResult{Found: map[string][]Listed{}, Ended: map[string]bool{}},
		progress: s.progress, alive: func() { watchdog.Reset(patience) },
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(running, s.binary.Path, "query", "-no-color", "-json")
	cmd.Dir = s.dir
	cmd.Stdout = out
	cmd.Stderr = &stderr
	cmd.WaitDelay = stopGrace
	cmd.Env = s.site.childEnviron()
	killWithProviders(cmd)
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("%s query: %w", s.binary.Name, ctx.Err())
	case err != nil && running.Err() != nil:
		out.result.Stalled = true
	case err != nil:
		stopOrphans(s.dir)
		out.result.Failure = s.failure("query", out.diagnostics, stderr.String(), err)
	}
	return &out.result, nil
}

type queryOutput struct {
	result      QueryResult
	diagnostics []tfplan.Diagnostic
	progress    func(Event)
	alive       func()
	partial     []byte
	count       int
}

func (o *queryOutput) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		o.partial = append(o.partial, piece...)
		if piece[len(piece)-1] == '\n' {
			o.read(o.partial)
			o.partial = o.partial[:0]
		}
	}
	return len(p), nil
}

func (o *queryOutput) read(line []byte) {
	var msg struct {
		Start      *Listed `json:"list_start"`
		Found      *Listed `json:"list_resource_found"`
		Complete   *Listed `json:"list_complete"`
		Diagnostic *tfjson.Diagnostic
	}
	if json.Unmarshal(line, &msg) != nil {
		return
	}
	switch {
	case msg.Diagnostic != nil:
		o.diagnostics = append(o.diagnostics, fromJSON(*msg.Diagnostic))
	case msg.Start != nil:
		o.alive()
		o.result.Ended[msg.Start.Address] = false
	case msg.Complete != nil:
		o.alive()
		o.result.Ended[msg.Complete.Address] = true
	case msg.Found != nil:
		o.alive()
		o.count++
		o.result.Found[msg.Found.Address] = append(o.result.Found[msg.Found.Address], *msg.Found)
		resourceType, _, _ := strings.Cut(strings.TrimPrefix(msg.Found.Address, "list."), ".")
		o.progress(Event{Phase: PhaseList, Address: resourceType, Count: o.count})
	}
}
