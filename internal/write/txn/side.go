package txn

import (
	"bytes"
	"context"
	"errors"
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Side is one state in a transaction.
type Side struct {
	Target locate.Target
	// Stored is the bytes that were read, or nil if there is no state yet.
	Stored []byte
	// Candidate is the proposed state, or nil if the state is not to be written.
	Candidate *statefile.State
	// Files are the proposed changes to other files, without those that change nothing.
	Files []FileChange

	// Purpose is what the proposal was asked to do. A proposer sets it, and may set Module and Gates.
	Purpose verify.Purpose
	// Module, unless nil, is the root module to plan with, although the state may be none of its own.
	Module *locate.Target
	// Gates, if there are any, take the place of the policy.
	Gates []Gate
	// Applied, unless nil, is the state as the next apply will leave it. The other sides are planned against its outputs.
	Applied *statefile.State
	// Verdict is that on the present proposal, or nil. Commit needs one.
	Verdict *verify.Verdict

	txn          *Txn
	opts         Options
	interrupted  <-chan struct{}
	session      backend.Session
	rewriter     backend.Rewriter // the session, if it is one
	state        *statefile.State
	stateErr     error
	compared     [2]*statefile.State // the two that difference compares
	difference   *diff.Result
	exception    string
	migrating    bool
	damaged      []byte                // proposed in place of a Candidate
	digest       *journal.DigestChange // proposed in place of any bytes
	planner      *tfrun.Runner         // the one that verified the proposal
	siblingsRead *[]sibling            // nil until they are needed
	receivers    []*Side               // those that it gives objects to
}

// Proposal is what a side should hold after Commit.
type Proposal struct {
	// State is the new bytes. Parsed may stand in for it, or save parsing it again.
	// With neither, or with the bytes as they are, the state is not written.
	State  []byte
	Parsed *statefile.State
	Files  []File
	// Exception is why the lineage may change or the serial do other than rise by
	// one. It also allows replacing a state that does not parse. The journal keeps it.
	Exception string

	// Migrating marks a step of a migration, or its undo. Nothing else may touch a state that one left behind.
	Migrating bool

	// damaged stands in for State. Only an undo, a copy of ciphertext and a retirement store bytes that do not parse.
	damaged []byte
}

func (s *Side) location() string { return s.Target.Store.Location() }

func (s *Side) read(ctx context.Context, read func(context.Context) ([]byte, error)) (err error) {
	s.state = nil
	s.stateErr = nil
	s.Stored, err = read(ctx)
	if errors.Is(err, backend.ErrNoState) {
		return nil
	}
	return err
}

// storedOrNil is Stored as the journal sees it, where zero bytes are no state.
func (s *Side) storedOrNil() []byte {
	if len(s.Stored) == 0 {
		return nil
	}
	return s.Stored
}

// State returns the stored state, parsed once, or a fresh one if none is stored.
func (s *Side) State() (*statefile.State, error) {
	if s.state == nil && s.stateErr == nil {
		s.state, s.stateErr = s.parse()
	}
	return s.state, s.stateErr
}

func (s *Side) parse() (*statefile.State, error) {
	if s.Stored == nil {
		return statefile.New(), nil
	}
	state, err := s.opts.Relative.Reparse(s.Stored)
	if err != nil {
		return state, fmt.Errorf("%s: %w", s.location(), err)
	}
	return state, nil
}

// StartLike gives a side that stores no state yet the format of source's, so that it can take its objects.
func (s *Side) StartLike(source *Side) error {
	if s.Stored != nil || source.Stored == nil {
		return nil
	}
	model, err := source.State()
	if err != nil {
		return err
	}
	fresh := statefile.NewLike(model)
	// A state of the right format stays, so that its lineage does.
	if s.state == nil || s.state.Version() != fresh.Version() {
		s.state = fresh
	}
	return nil
}

// Changed reports whether the proposal changes the state, its digest or a file.
func (s *Side) Changed() bool { return s.proposed() != nil || s.digest != nil || len(s.Files) > 0 }

// proposed returns the bytes to write, or nil.
func (s *Side) proposed() []byte {
	if s.Candidate != nil {
		return s.Candidate.Bytes()
	}
	return s.damaged
}

// Propose replaces any earlier proposal, and writes nothing. It keeps the slices
// that it is given. After an error nothing is proposed.
func (s *Side) Propose(p Proposal) error {
	s.withdraw()
	candidate, err := s.checkProposal(p)
	if err == nil {
		candidate, err = s.asStored(candidate)
	}
	if err != nil {
		return err
	}
	files, err := planFiles(s.Target.RootDir, p.Files)
	if err != nil {
		return err
	}
	s.Candidate = candidate
	s.Files = files
	s.exception = p.Exception
	s.damaged = p.damaged
	s.migrating = p.Migrating
	if err := s.checkInUse(); err != nil {
		s.withdraw()
		return err
	}
	return nil
}

func (s *Side) withdraw() {
	s.Candidate = nil
	s.Files = nil
	s.exception = ""
	s.damaged = nil
	s.digest = nil
	s.Verdict = nil
	s.siblingsRead = nil
}

// checkProposal parses a proposal, and checks its serial and lineage. It returns nil if the state would stay as it is.
func (s *Side) checkProposal(p Proposal) (*statefile.State, error) {
	data := p.State
	candidate := p.Parsed
	if data == nil && candidate != nil {
		data = candidate.Bytes()
	}
	if data == nil || (s.Stored != nil && bytes.Equal(data, s.Stored)) {
		return nil, nil
	}
	if candidate == nil || !bytes.Equal(candidate.Bytes(), data) {
		var err error
		candidate, err = s.state.Reparse(data)
		if err != nil {
			return nil, s.refuse(fmt.Errorf("it does not parse: %w", err))
		}
	}
	if err := candidate.CheckSerial(candidate.Serial()); err != nil {
		return nil, s.refuse(err)
	}
	if p.Exception != "" {
		return candidate, nil
	}
	before, err := s.State()
	switch {
	case err != nil:
		return nil, err
	case bytes.Equal(data, before.Bytes()) || bytes.Equal(data, before.Text()):
		return nil, nil
	case candidate.Lineage() != before.Lineage():
		return nil, s.refuse(fmt.Errorf("its lineage is %q, not %q", candidate.Lineage(), before.Lineage()))
	case candidate.Serial() == 0 || candidate.Serial()-1 != before.Serial():
		return nil, s.refuse(fmt.Errorf("its serial is %d, which does not follow %d", candidate.Serial(), before.Serial()))
	}
	return candidate, nil
}

func (s *Side) refuse(reason error) error {
	return fmt.Errorf("refusing the new state for %s: %w", s.location(), reason)
}

// entry describes the side for the journal.
func (s *Side) entry() journal.State {
	entry := journal.State{Location: s.location(), URL: s.Target.PublicURL(), RootDir: s.Target.RootDir, Workspace: s.Target.Workspace, Digest: s.digest}
	if before, err := s.State(); err == nil && s.Stored != nil {
		entry.Lineage = before.Lineage()
		entry.SerialBefore = before.Serial()
		entry.SerialAfter = before.Serial()
	} else if serial, _ := legibleHeader(s.storedOrNil()); serial != nil {
		entry.SerialBefore = *serial
	}
	if after := s.Candidate; after != nil {
		if after.Lineage() != entry.Lineage {
			entry.LineageBefore = entry.Lineage
			entry.Lineage = after.Lineage()
		}
		entry.SerialAfter = after.Serial()
	}
	if s.exception == retireException {
		entry.SerialAfter = HeaderOf(s.damaged).Serial
	}
	if s.exception == copyException && s.damaged != nil {
		after := HeaderOf(s.damaged)
		entry.SerialAfter = after.Serial
		if before := HeaderOf(s.storedOrNil()); before.Lineage != after.Lineage {
			entry.LineageBefore = before.Lineage
		}
	}
	if data := s.proposed(); data != nil {
		entry.Exception = s.exception
		entry.Before = journal.NewCopy(s.storedOrNil())
		entry.After = journal.NewCopy(data)
	}
	return entry
}
