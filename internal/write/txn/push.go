package txn

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Push is a file to store in place of a state.
type Push struct {
	File *statefile.State
	// ReplaceSerial, if set, is the stored serial that the file is meant to replace,
	// whatever its own. Naming it keeps an override from discarding a still later write.
	ReplaceSerial *uint64
	IgnoreLineage bool
}

// PushRefusal is a push that could lose someone's write.
type PushRefusal struct {
	Reason string
	// Outdated is true if the state is known to have moved on.
	Outdated bool
	// OtherLineage is true if the push needs IgnoreLineage.
	OtherLineage bool
	// StoredSerial and Difference, from the stored state to the file, are nil if the stored state does not parse.
	StoredSerial *uint64
	Difference   *diff.Result
}

func (r *PushRefusal) Error() string { return r.Reason }

// ProposePush proposes the file under the stored lineage and the next serial, and returns notes for the user.
func (s *Side) ProposePush(p Push) (notes []string, err error) {
	stored, storedErr := s.State()
	if s.Stored == nil || storedErr != nil {
		stored = nil
	}
	notes, err = checkLoadable(p.File, stored)
	if err != nil {
		return nil, err
	}
	var proposal Proposal
	var note string
	if stored == nil {
		proposal, note, err = p.overNothing(s.Stored, storedErr)
	} else {
		proposal, note, err = p.over(stored)
	}
	if err != nil {
		return nil, err
	}
	if note != "" {
		notes = append(notes, note)
	}
	return notes, s.Propose(proposal)
}

func (p Push) over(stored *statefile.State) (proposal Proposal, note string, err error) {
	related := p.File.Lineage() == stored.Lineage()
	if related || p.IgnoreLineage {
		if same, err := pushesNothing(p.File, stored); err != nil || same {
			return proposal, "", err
		}
	}
	if refusal := p.objection(stored); refusal != nil {
		refusal.OtherLineage = !related
		refusal.StoredSerial = new(stored.Serial())
		refusal.Difference = diff.Compare(stored, p.File)
		return proposal, "", refusal
	}
	serial, err := SerialAbove(stored.Serial())
	if err != nil {
		return proposal, "", err
	}
	if p.ReplaceSerial == nil {
		note = fmt.Sprintf("The file has serial %d, so it is taken to be an edit of serial %d.", serial, stored.Serial())
	}
	proposal.State, err = withHeader(p.File, serial, stored.Lineage())
	return proposal, note, err
}

// pushesNothing ignores the serial, the lineage and the layout. Curing what
// keeps Terraform from reading the stored state is a change all the same.
func pushesNothing(file, stored *statefile.State) (bool, error) {
	text, err := withHeader(file, stored.Serial(), stored.Lineage())
	if err != nil {
		return false, err
	}
	a, errA := jsonspan.Parse(text)
	b, errB := jsonspan.Parse(stored.Text())
	return errA == nil && errB == nil && stored.Encoding() == "" && jsonspan.Equal(a, b) && len(inspect(stored).faults) == 0, nil
}

func (p Push) objection(stored *statefile.State) *PushRefusal {
	ours := p.File.Serial()
	theirs := stored.Serial()
	refuse := func(outdated bool, format string, args ...any) *PushRefusal {
		return &PushRefusal{Reason: fmt.Sprintf(format, args...), Outdated: outdated}
	}
	switch related := p.File.Lineage() == stored.Lineage(); {
	case !related && !p.IgnoreLineage:
		return &PushRefusal{Reason: otherLineage(p.File.Lineage(), stored.Lineage())}
	case p.ReplaceSerial != nil && *p.ReplaceSerial == theirs:
		return nil
	case p.ReplaceSerial != nil:
		return refuse(*p.ReplaceSerial < theirs, "the file was to replace serial %d, but the stored serial is %d", *p.ReplaceSerial, theirs)
	case !related:
		return refuse(false, "the serial of another lineage says nothing of what the file is based on")
	case ours < theirs:
		return refuse(true, "the file has serial %d, and the state has been written since: its serial is %d", ours, theirs)
	case ours == theirs:
		return refuse(false, "the file and the stored state both have serial %d, so the file's base cannot be told: "+
			"it is an edit of this state, or its serial was raised by hand and someone else has written since", ours)
	case ours-1 > theirs:
		return refuse(false, "the file has serial %d, more than one above the stored %d, so its base cannot be told: it may lack a later write", ours, theirs)
	}
	return nil
}

func otherLineage(ours, theirs string) string {
	if ours == "" {
		return fmt.Sprintf("the file has no lineage, so nothing shows that it belongs to this state, whose lineage is %q", theirs)
	}
	return fmt.Sprintf("the file belongs to another state: its lineage is %q, not %q", ours, theirs)
}

// overNothing stores the file where there is no state, or only the remains of one.
func (p Push) overNothing(remains []byte, cause error) (proposal Proposal, note string, err error) {
	if problem, ok := errors.AsType[*statefile.ParseError](cause); ok {
		switch problem.Problem {
		case statefile.Encrypted, statefile.Retired, statefile.Unsupported, statefile.BackendRecord, statefile.TooLarge:
			return proposal, "", fmt.Errorf("what is stored is not damaged, so it is not replaced unread: %w", cause)
		default:
		}
	}
	serial := p.File.Serial()
	last, lineage := legibleHeader(remains)
	switch {
	case lineage != "" && lineage != p.File.Lineage() && !p.IgnoreLineage:
		return proposal, "", &PushRefusal{Reason: otherLineage(p.File.Lineage(), lineage), OtherLineage: true}
	case p.ReplaceSerial != nil && (last == nil || *last != *p.ReplaceSerial):
		return proposal, "", fmt.Errorf("the file was to replace serial %d, but no state with that serial is stored", *p.ReplaceSerial)
	case last != nil:
		serial, err = SerialAbove(*last)
		if err != nil {
			return proposal, "", err
		}
		serial = max(serial, p.File.Serial())
	}
	lineage = cmp.Or(lineage, p.File.Lineage())
	if lineage == "" && p.File.Version() == 4 {
		lineage = statefile.New().Lineage() // Terraform would leave it blank, and then accept any push.
	}
	proposal.Exception = "push where no state was stored"
	if len(remains) > 0 {
		proposal.Exception = "push over a state that does not parse"
		note = fmt.Sprintf("What is stored cannot be read (%v), so what it holds beyond the file is unknown. The backup keeps its bytes.", cause)
	}
	proposal.State, err = withHeader(p.File, serial, lineage)
	return proposal, note, err
}

var (
	endOfHeader    = lazy.Regexp(`"(?:outputs|resources|modules)"`)
	legibleSerial  = lazy.Regexp(`"serial"\s*:\s*"?(\d+)`)
	legibleLineage = lazy.Regexp(`"lineage"\s*:\s*"([\w-]+)"`)
)

// legibleHeader reads what it can from the start of a damaged state. A git conflict has two serials.
func legibleHeader(remains []byte) (serial *uint64, lineage string) {
	text, _, _ := textenc.MaxState.Decode(remains) // gives what could be read
	if end := endOfHeader().FindIndex(text); end != nil {
		text = text[:end[0]]
	}
	for _, m := range legibleSerial().FindAllSubmatch(text, -1) {
		if n, err := strconv.ParseUint(string(m[1]), 10, 64); err == nil && (serial == nil || n > *serial) {
			serial = &n
		}
	}
	if m := legibleLineage().FindSubmatch(text); m != nil {
		lineage = string(m[1])
	}
	return serial, lineage
}
