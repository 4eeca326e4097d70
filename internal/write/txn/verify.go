package txn

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/planreport"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/repository"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/terragrunt"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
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
	states := [2]*statefile.State{before, s.Candidate}
	if s.compared != states {
		s.compared = states
		s.difference = diff.Compare(before, s.Candidate)
	}
	return s.difference
}

// VerifyOptions says how to verify a transaction's proposals.
type VerifyOptions struct {
	// Policy is the user's own choice; "" leaves it to the side.
	Policy verify.Policy
	// AllowUnverified and AllowOutputChanges are the user's word, as the flags of those names give it.
	AllowUnverified, AllowOutputChanges bool
	Refresh                             verify.Refresh
	// Runner plans a target's root module, in its workspace. It may be nil if nothing is planned.
	Runner func(locate.Target) *tfrun.Runner
	// Protect, unless nil, is given each other workspace's state, to keep its secrets out of errors.
	Protect func(locate.Target, *statefile.State)
}

// Gate is what a script asks of a side's plan.
type Gate struct {
	Policy             verify.Policy
	AllowOutputChanges bool
	// Force, unless it is "", is why any plan that can be made will do.
	Force string
	// Then, unless nil, is the state as the script left it. That is judged if the candidate fails,
	// so that later scripts waive their own changes and no other's. ThenWaiver says so.
	Then       *tfrun.Input
	ThenWaiver string
}

// Plans reports whether the proposal will be planned, given the user's choice of policy or "".
func (s *Side) Plans(chosen verify.Policy) bool {
	return slices.ContainsFunc(s.gates(chosen), func(gate Gate) bool { return gate.Policy != verify.Off })
}

func (s *Side) gates(chosen verify.Policy) []Gate {
	if len(s.Gates) > 0 {
		return s.Gates
	}
	return []Gate{{Policy: s.policy(chosen)}}
}

func (s *Side) policy(chosen verify.Policy) verify.Policy {
	// An object that comes from another state is none of the working directory's business.
	if s.module().RootDir == "" && s.Purpose.Receives {
		return verify.Off
	}
	if chosen != "" {
		return chosen
	}
	if s.module().RootDir != "" || s.Module != nil || len(s.Files) > 0 {
		return verify.NoWorse
	}
	return verify.Off
}

func (s *Side) module() locate.Target {
	if s.Module != nil {
		return *s.Module
	}
	return s.Target
}

// Verify judges the proposal, and keeps the verdict for Commit. An error means that none was reached.
func (s *Side) Verify(ctx context.Context, how VerifyOptions) error {
	s.Verdict = nil
	var verdict *verify.Verdict
	for _, gate := range s.gates(how.Policy) {
		judged, err := s.judgeByGate(ctx, how, gate)
		verdict, err = verify.OrUnplanned(ctx, gate.Policy, judged, err)
		if err != nil {
			return err
		}
		if how.AllowUnverified {
			verdict.AllowUnverified()
		}
		if !verdict.Allows() {
			break
		}
	}
	s.Verdict = verdict
	return nil
}

// judgeByGate judges the proposal by one gate.
func (s *Side) judgeByGate(ctx context.Context, how VerifyOptions, gate Gate) (*verify.Verdict, error) {
	request := verify.Request{Policy: gate.Policy, Purpose: s.Purpose, AllowOutputChanges: gate.AllowOutputChanges || how.AllowOutputChanges}
	request.Refresh = how.Refresh
	if gate.Policy == verify.Off {
		return verify.Check(ctx, nil, request)
	}
	if s.digest != nil {
		return verify.Unplanned(verify.Doubt{Cause: verify.Unplannable, Detail: "it leaves a digest that does not match, and so cannot be planned"}), nil
	}
	// The ciphertext that a retirement replaced is still one that its root module can read.
	if s.damaged != nil && s.exception != reinstateException {
		return verify.Unplanned(verify.Doubt{Cause: verify.Unplannable, Detail: "it stores bytes that do not parse, and so cannot be planned"}), nil
	}
	s.planner = how.Runner(s.module())
	var err error
	request.Before, request.After, err = s.inputs(ctx, s.planner)
	if err != nil {
		return nil, err
	}
	verdict, err := verify.Check(ctx, s.planner, request)
	if err == nil && !verdict.Failed() && changesConfiguration(request.After.Files) {
		err = s.verifyWorkspaces(ctx, how, request, verdict)
	}
	if err == nil && !verdict.Failed() {
		err = s.verifyReaders(ctx, how, verdict)
	}
	if err == nil && verdict.Plan != nil && keepsVariables(s.module()) {
		if names := verdict.Plan.DefaultedVariables(); len(names) > 0 {
			verdict.Qualify(verify.Doubt{Cause: verify.RemoteVariables, Subjects: names})
		}
	}
	if err == nil && gate.Force != "" {
		verdict.Waive(gate.Force)
	}
	rejected := errors.As(err, new(*tfrun.Error)) || (err == nil && verdict.Err() != nil)
	if gate.Then == nil || !rejected {
		return verdict, err
	}

	request.After = *gate.Then
	verdict, err = verify.Check(ctx, s.planner, request)
	if err != nil {
		return nil, err
	}
	if gate.Force != "" {
		verdict.Waive(gate.Force)
	}
	verdict.Qualify(verify.Waiver(gate.ThenWaiver))
	return verdict, nil
}

// Plan plans the proposal as its verification will, so that a proposer can build on the result.
func (s *Side) Plan(ctx context.Context, runner *tfrun.Runner) (*tfplan.Plan, error) {
	_, after, err := s.inputs(ctx, runner)
	if err != nil {
		return nil, err
	}
	return runner.Plan(ctx, after)
}

// inputs are what is stored, and what is proposed.
func (s *Side) inputs(ctx context.Context, runner *tfrun.Runner) (before, after tfrun.Input, err error) {
	before.State = s.storedOrNil()
	if stored, err := s.State(); err == nil && s.storedOrNil() != nil {
		before.State = stored.Text()
	}
	after.State = before.State
	if s.Candidate != nil {
		after.State = s.Candidate.Text()
	} else if s.damaged != nil {
		after.State = s.damaged
	}
	after.Others = s.Others()
	layout, err := runner.Layout(ctx)
	if err != nil {
		return before, after, err
	}
	if err := s.module().CheckSelected(layout.Selected); err != nil {
		return before, after, err
	}
	after.Files, err = s.overlay(layout)
	s.addUnitFile(&after)
	return before, after, err
}

// addUnitFile sees to a proposal that changes the unit's own terragrunt.hcl, which no overlay of its module can show.
func (s *Side) addUnitFile(after *tfrun.Input) {
	i := slices.IndexFunc(s.Files, func(file FileChange) bool {
		return filepath.Dir(file.Path) == s.Target.RootDir && slices.Contains(terragrunt.ConfigNames(), filepath.Base(file.Path))
	})
	switch {
	case i < 0:
	case s.Files[i].Content == nil:
		after.Others = nil // The unit goes, and its dependencies with it.
	default:
		after.Repository = map[string][]byte{}
		for _, file := range s.txn.files() {
			after.Repository[file.Path] = file.Content
		}
	}
}

// keepsVariables reports a backend whose runs get variables that no local plan sees.
func keepsVariables(module locate.Target) bool {
	isRemote := module.Type == "cloud" || module.Type == "remote"
	return isRemote && module.RunVariables() == nil
}

func changesConfiguration(files map[string][]byte) bool {
	for path := range files {
		if name := filepath.Base(path); tffile.IsConfig(name) || tffile.IsVars(name) {
			return true
		}
	}
	return false
}

// overlay gives the proposed files that lie in the root module, by relative path. A file
// is also given under each of the module's links to it, since the scratch copy holds those as copies.
func (s *Side) overlay(layout tfrun.Layout) (map[string][]byte, error) {
	if layout.Unit != nil {
		return s.overlayOfUnit(layout.Unit, repository.LinksIn(layout.Unit.Dir, layout.Unit.ModuleDir())), nil
	}
	root := disk.RealPath(layout.Dir)
	names, _ := tffile.List(root) // The plan reports a folder that cannot be read.
	namesByFile := map[string][]string{}
	for _, name := range names {
		path := disk.RealPath(filepath.Join(root, name))
		namesByFile[path] = append(namesByFile[path], name)
	}
	loadConfig := sync.OnceValues(func() (*tfconfig.Config, error) { return tfconfig.Load(layout.Dir, true) })
	isOfCalledModule := func(path string) bool {
		config, err := loadConfig()
		return err == nil && config.CallsFolder(filepath.Dir(path))
	}
	files := map[string][]byte{}
	for _, file := range s.Files {
		readAs := namesByFile[file.Path]
		relative, err := filepath.Rel(root, file.Path)
		if err == nil && (filepath.IsLocal(relative) || (len(readAs) == 0 && isOfCalledModule(file.Path))) {
			for _, name := range append(readAs, relative) {
				files[name] = file.Content
			}
		} else if len(readAs) > 0 || strings.Contains(filepath.Base(file.Path), ".tf") {
			return nil, fmt.Errorf("%s lies outside the root module, so the change cannot be verified", file.Path)
		}
	}
	return files, nil
}

// contents gives the proposed files by their own paths, and by those of the links that lead to them.
func (s *Side) contents(links map[string]string) map[string][]byte {
	contents := map[string][]byte{}
	for _, file := range s.Files {
		contents[file.Path] = file.Content
		for link, target := range links {
			if target == file.Path {
				contents[link] = file.Content
			}
		}
	}
	return contents
}

// overlayOfUnit gives the proposed files that Terragrunt copies into a unit's root module.
func (s *Side) overlayOfUnit(unit *terragrunt.Unit, links map[string]string) map[string][]byte {
	files := map[string][]byte{}
	for path, content := range s.contents(links) {
		if !unit.Reads(path) {
			continue
		}
		// Adoption has planned it by its name in the module, and that plan is remembered.
		name, _ := unit.NameOf(path)
		if !filepath.IsLocal(name) {
			name, _ = filepath.Rel(unit.Dir, path) // Both are absolute.
		}
		files[name] = content
	}
	return files
}

// overlayOfCaller gives the proposed configuration files to another root module, which reads them where they are.
func (s *Side) overlayOfCaller(dir string, links map[string]string) map[string][]byte {
	files := map[string][]byte{}
	for path, content := range s.contents(links) {
		if tffile.IsConfig(filepath.Base(path)) {
			name, _ := filepath.Rel(dir, path) // Both are absolute.
			files[name] = content
		}
	}
	return files
}

// Objection is nil once every side that changes has a verdict, and no verdict forbids the write.
func (t *Txn) Objection() error {
	var objections []error
	for _, side := range t.Sides {
		if side.Verdict != nil {
			objections = append(objections, side.Verdict.Err())
		} else if side.Changed() {
			objections = append(objections, fmt.Errorf("the change to %s has no verdict", side.location()))
		}
	}
	return errors.Join(objections...)
}

// verification is what the journal keeps of the verdicts.
func (t *Txn) verification() journal.Verification {
	summary := journal.Verification{Mode: string(verify.Off)}
	var levels []verify.Level
	var lines []string
	for _, side := range t.Sides {
		verdict := side.Verdict
		if verdict == nil {
			continue
		}
		levels = append(levels, verdict.Level)
		if verdict.Tool != "" {
			summary.Mode = string(verdict.Policy)
			lines = append(lines, fmt.Sprintf("%s planned %d changes", verdict.Tool, len(verdict.Findings)))
		}
		for _, doubt := range verdict.Doubts {
			if doubt.Cause != verify.NoPlan {
				lines = append(lines, "not verified: "+planreport.Doubt(doubt))
			}
		}
	}
	level := verify.Worst(levels...)
	summary.Verdict = string(level)
	summary.Verified = level == verify.Verified
	summary.Summary = strings.Join(slices.Compact(lines), "; ")
	return summary
}
