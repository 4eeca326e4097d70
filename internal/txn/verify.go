package txn

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/backend/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Difference compares the stored state with the candidate. One that does not parse counts as empty.
// Callers share the result, and must not modify it.
func (s *Side) Difference() *diff.Result {
	if s.Candidate == nil {
		return &diff.Result{}
	}
	before, err := s.State()
	if err != nil {
		before = statefile.New()
	}
	if states := [2]*statefile.State{before, s.Candidate}; s.compared != states {
		s.compared, s.difference = states, diff.Compare(before, s.Candidate)
	}
	return s.difference
}

// DefaultPolicy is how a change to this state is verified unless the user says otherwise.
func (s *Side) DefaultPolicy() verify.Policy {
	if s.Target.RootDir == "" {
		return verify.Off
	}
	return verify.NoWorse
}

// Verify plans the proposal. The request gives the policy and the command's intent; its
// inputs, its moves and its doomed objects are filled in here.
func (s *Side) Verify(ctx context.Context, runner *tfrun.Runner, request verify.Request) (*verify.Verdict, error) {
	if request.Policy == "" {
		request.Policy = s.DefaultPolicy()
	}
	if request.Policy == verify.Off {
		return verify.NotVerified(), nil
	}
	request.Before.State = s.content()
	if before, err := s.State(); err == nil && s.content() != nil {
		request.Before.State = before.Text()
	}
	request.After.State = request.Before.State
	if s.Candidate != nil {
		request.After.State = s.Candidate.Text()
	}
	var err error
	if request.After.Files, err = s.overlay(runner.Root().Dir); err != nil {
		return nil, err
	}
	request.Moved, request.Received = map[string]string{}, map[string]bool{}
	for _, change := range s.Difference().Objects {
		if s.receives && change.Kind == diff.Added && change.After.Addr().Mode == statefile.Managed && change.Ref().Deposed == "" {
			request.Received[change.After.Addr().String()] = true
		}
		if change.Kind == diff.Moved && change.Before.Addr() != change.After.Addr() {
			request.Moved[change.Before.Addr().String()] = change.After.Addr().String()
		}
	}
	request.Doomed, request.Caused, s.planner = s.doomed, causedBy(s.Difference()), runner
	return verify.Check(ctx, runner, request)
}

func (s *Side) doomed(address, deposed string) bool {
	addr, err := statefile.ParseAddr(address)
	if err != nil || s.Candidate == nil {
		return false
	}
	o := s.Candidate.Object(statefile.Ref{Addr: addr, Deposed: deposed})
	return o != nil && (o.Tainted() || deposed != "")
}

// overlay gives the proposed files that lie in the root module, by relative path. A file
// is also given under each of the module's links to it, since the scratch copy holds those as copies.
func (s *Side) overlay(rootDir string) (map[string][]byte, error) {
	root, err := filepath.Abs(rootDir)
	if err != nil {
		return nil, err
	}
	names, _ := tffile.List(root) // The plan reports a folder that cannot be read.
	files := map[string][]byte{}
	for _, file := range s.Files {
		readAs := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return disk.RealPath(filepath.Join(root, name)) != file.Path })
		relative, err := filepath.Rel(disk.RealPath(root), file.Path)
		if err == nil && filepath.IsLocal(relative) {
			for _, name := range append(readAs, relative) {
				files[name] = file.Content
			}
		} else if len(readAs) > 0 || strings.Contains(filepath.Base(file.Path), ".tf") {
			return nil, fmt.Errorf("%s lies outside the root module, so the change cannot be verified; nothing was written", file.Path)
		}
	}
	return files, nil
}

// Summarize reduces the verdicts on a transaction's states to what the journal keeps.
func Summarize(verdicts ...*verify.Verdict) journal.Verification {
	summary := journal.Verification{Mode: string(verify.Off), Verified: len(verdicts) > 0}
	var lines []string
	for _, verdict := range verdicts {
		summary.Verified = summary.Verified && verdict.Outcome == verify.Passed
		if verdict.Outcome != verify.Skipped {
			summary.Mode = string(verdict.Policy)
			lines = append(lines, fmt.Sprintf("%s planned %d changes", verdict.Tool, len(verdict.Findings)))
		}
	}
	summary.Summary = strings.Join(slices.Compact(lines), "; ")
	return summary
}
