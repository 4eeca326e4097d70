package statecopy

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/hcp"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/setwrite"
)

// Set migrates the states that a Session's patterns name. The part of each name below its pattern's base goes below the destination.
type Set struct {
	// Destination is a folder, or a URL that ends in a prefix.
	Destination string
	Options     Options
	Parallelism int
	// Flags end the command that migrates one of the states.
	Flags []string
	// Report adds the front end's wording of a migration to its Change, after Check and again after Run.
	Report func(context.Context, *session.Session, *Migration, *setwrite.Change)
}

// Parts maps the whole set, refuses it if two states would get in each other's way, and gives the Session's shard of it.
func (s Set) Parts(ctx context.Context, sess *session.Session, run *setwrite.Run) (parts []*setwrite.Part, passedOver int, err error) {
	if err := CheckProtectionNames(s.Options.DropProtections); err != nil {
		return nil, 0, err
	}
	s.Options.Txn.Run = run.ID
	run.AtOnce = s.Parallelism
	mapping, err := newMapping(ctx, sess.LocateOptions(ctx, locate.Options{Workspace: sess.Workspace}), sess.States, s.Destination)
	if err != nil {
		return nil, 0, err
	}
	for _, tree := range mapping.trees {
		passedOver += tree.PassedOver
	}
	isInBackend := !slices.ContainsFunc(sess.States, func(pattern string) bool { return !locate.IsURL(pattern) })
	if s.Options.WriteConfig && isInBackend {
		return nil, 0, hint.With(errors.New("backend blocks can be written only for a tree of root modules"), "Name that, or drop %s.", hint.WriteConfig)
	}
	rows, err := mapping.rows()
	if err != nil {
		return nil, 0, err
	}
	if err := s.resolve(ctx, rows); err != nil {
		return nil, 0, err
	}
	for _, row := range rows {
		part := s.partOf(row)
		if len(sess.Shard.Of(stateset.Set{Members: []stateset.Member{part.Member}}).Members) > 0 {
			parts = append(parts, part)
		}
	}
	return parts, passedOver, nil
}

func (s Set) resolve(ctx context.Context, rows []*mapped) error {
	batch := Batch{Parallelism: s.Parallelism}
	for _, row := range rows {
		if !row.awaitsInit() {
			batch.Rows = append(batch.Rows, &row.Row)
		}
	}
	return batch.resolve(ctx, s.Options)
}

// awaitsInit reports a root module that has its new block, and so nothing more to migrate.
func (m *mapped) awaitsInit() bool { return m.arrived && m.leaf.Target.Presumed }

func (s Set) partOf(row *mapped) *setwrite.Part {
	r := row.Request
	part := &setwrite.Part{Member: row.leaf.Member, WordsNameState: true}
	if row.switching != nil {
		part.Member.Err = nil // Prepare decides whether it stands.
	}
	part.Words = []string{"migrate", locate.Redact(r.Source), locate.Redact(r.Destination)}
	ownWorkspace := hcpWorkspaceFor(r)
	switch {
	case row.isUninitialisedEnvironment():
		part.Words = nil // Its error says which init to run.
	case r.Destination == "":
		part.Words = []string{"doctor"} // It has no place yet.
		part.WordsNameState = false
	case r.AllWorkspaces:
		part.Words = append(part.Words, hint.Words(hint.AllWorkspaces.On())...)
		part.Member.Target.Workspace = ""
	case r.Workspace != "":
		part.Words = append(part.Words, hint.Words(hint.Workspace.To(r.Workspace))...)
	case r.ToWorkspace != "" && ownWorkspace != "":
		part.Words = []string{"migrate", locate.Redact(r.Source), locate.Redact(ownWorkspace)}
	case r.ToWorkspace != "":
		part.Words = append(part.Words, hint.Words(hint.ToWorkspace.To(r.ToWorkspace))...)
	}
	if r.Destination != "" {
		part.Words = append(part.Words, s.flagsFor(row)...)
	}
	part.Prepare = func(ctx context.Context, sess *session.Session) (setwrite.Change, error) {
		return s.prepare(ctx, sess, row)
	}
	return part
}

// hcpWorkspaceFor gives the URL of a workspace of its own, since one of HCP Terraform holds no others. It is "" for any other backend.
func hcpWorkspaceFor(r Request) string {
	location, _, _ := strings.Cut(r.Destination, "?")
	_, _, _, isHCP := hcp.SplitLocation(location)
	if !isHCP {
		return ""
	}
	query := strings.TrimPrefix(r.Destination, location)
	return location + "-" + r.ToWorkspace + query
}

func (s Set) flagsFor(row *mapped) []string {
	if row.leaf.Target.RootDir != "" {
		return s.Flags
	}
	return slices.DeleteFunc(slices.Clone(s.Flags), func(flag string) bool { return flag == hint.Flags(hint.WriteConfig.On()) })
}

func (s Set) prepare(ctx context.Context, sess *session.Session, row *mapped) (change setwrite.Change, err error) {
	if row.switching != nil && row.switching.isComplete(ctx, s.Options.RetireSource) {
		return change, nil
	}
	if !row.leaf.IsState || row.awaitsInit() {
		if _, err := row.leaf.Read(ctx); err != nil || row.awaitsInit() {
			return change, err
		}
	}
	if row.Err != nil {
		return change, row.Err
	}
	m := row.Migration
	m.opts.WriteConfig = m.opts.WriteConfig && m.RootDir() != ""
	err = m.within(sess, func() error { return m.Check(ctx) })
	if errors.Is(err, backend.ErrNoState) {
		// The state may be lost, and not merely never applied.
		if _, absence := row.leaf.Read(ctx); absence != nil {
			return change, absence
		}
	}
	shown, _, _ := strings.Cut(locate.Redact(s.Destination), "?")
	m.describe(&change, row.leaf.Member, shown)
	s.report(ctx, sess, m, &change)
	if err != nil {
		return change, err
	}
	if !m.Changes() {
		change.Finish = func(ctx context.Context, sess *session.Session) error {
			return m.within(sess, func() error { return m.Run(ctx) })
		}
		return change, nil
	}
	change.Write = func(ctx context.Context, sess *session.Session, change *setwrite.Change) error {
		err := m.within(sess, func() error { return m.Run(ctx) })
		change.Transactions = m.transactions()
		s.report(ctx, sess, m, change)
		return err
	}
	return change, nil
}

// Advised adds to a verdict's refusal how to go on. It returns any other error as it is.
func Advised(sess *session.Session, err error) error {
	if refusal, ok := errors.AsType[*verify.RefusedError](err); ok {
		return pipeline.AdviseOn(err, sess, refusal.Verdict, locate.Target{})
	}
	return err
}

// within plans in a Session that ends with the work, so that no state's secrets stay in memory after it.
func (m *Migration) within(sess *session.Session, work func() error) error {
	m.opts.Root = sess.Root
	m.opts.Planning = sess.Protect
	err := work()
	m.opts.Root = nil
	m.opts.Planning = nil
	return Advised(sess, err)
}

func (s Set) report(ctx context.Context, sess *session.Session, m *Migration, change *setwrite.Change) {
	var verdicts []*verify.Verdict
	for _, step := range m.Steps {
		if step.Action != NoState {
			verdicts = append(verdicts, step.Before, step.After)
		}
	}
	change.Judge(verdicts...)
	s.Report(ctx, sess, m, change)
	for _, verdict := range verdicts {
		verdict.EmptyPlans()
	}
}

// describe says what Run will do to each of a member's workspaces, in words that the other migrations of a set share.
func (m *Migration) describe(change *setwrite.Change, member stateset.Member, destination string) {
	change.Only = map[string][]string{}
	for _, step := range m.Steps {
		if step.Action == NoState {
			continue
		}
		if len(m.Steps) > 1 {
			member.Target.Workspace = step.Workspace
		}
		change.States = append(change.States, member.Name())
		for _, kind := range m.kinds(step, destination) {
			change.Kinds = append(change.Kinds, kind)
			change.Only[kind] = append(change.Only[kind], member.Name())
		}
	}
	slices.Sort(change.States)
	for _, names := range change.Only {
		slices.Sort(names)
	}
	if m.Config != nil {
		change.Kinds = append(change.Kinds, "~ write the new backend block")
	}
}

func (m *Migration) kinds(step *Step, destination string) (kinds []string) {
	if step.Action == Copy {
		kinds = append(kinds, "+ copy to the same place below "+destination)
	}
	if step.Action == Overwrite {
		kinds = append(kinds, "~ back up and REPLACE the state at the same place below "+destination)
	}
	if m.Retires(step) {
		kinds = append(kinds, "- back up and RETIRE the source: Terraform and OpenTofu will refuse to load it")
	}
	return kinds
}

func (m *Migration) transactions() []string {
	var ids []string
	for _, step := range m.Steps {
		ids = append(ids, step.Transaction, step.Retirement)
	}
	return slices.DeleteFunc(append(ids, m.ConfigTransaction), func(id string) bool { return id == "" })
}
