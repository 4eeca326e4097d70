package setwrite

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// Status is how far a Part has come.
type Status string

// The statuses.
const (
	Unchanged Status = "unchanged" // there is nothing to write
	Ready     Status = "ready"     // its change is previewed, and not written
	Written   Status = "written"
	Failed    Status = "failed"
)

// Part is one state of a Run, or the few that must be written together, as a root module's are when it migrates.
type Part struct {
	Member stateset.Member
	// Words are the command for this part alone. The flags that name its state are added, unless WordsNameState.
	// They are nil if no command would get further.
	Words          []string
	WordsNameState bool
	// Prepare takes no lock for longer than it runs, and keeps nothing of its Session.
	Prepare func(context.Context, *session.Session) (Change, error)

	Status Status
	Change Change
	// Err is why it Failed, or the Change's Left. Message says that and what to do, without secrets.
	Err     error
	Message string
}

// Change is what a Part needs. It holds no state and no secret.
type Change struct {
	// Kinds, Notes and Next are worded so that states with alike changes share them. Next is for after the write.
	Kinds, Notes, Next []string
	// States names the part's states, where those are not simply its Member. Only has those that a kind is true of, if not of all.
	States []string
	Only   map[string][]string
	// Level is the verdict, and Verdict its wording.
	Level   verify.Level
	Verdict string
	// Detail is the state's own preview, if the Run is Verbose.
	Detail string
	// Document is what the front end has made of it, and Report what its proposer has.
	Document, Report any
	// Left, unless nil, is what remains for a person to settle, whatever is written.
	Left error
	// Write is nil if there is nothing to write. It adds its Transactions to c, and may correct the rest.
	Write        func(ctx context.Context, sess *session.Session, c *Change) error
	Transactions []string
	// Finish, unless nil, brings the journal up to date for a part that has nothing to write.
	Finish func(context.Context, *session.Session) error
}

// Parts gives a Part for each member of a set. words are the command, without the flags that name a state.
func Parts(set stateset.Set, words []string, prepare func(context.Context, *session.Session, stateset.Member) (Change, error)) []*Part {
	parts := make([]*Part, len(set.Members))
	for i, m := range set.Members {
		parts[i] = &Part{Member: m, Words: words, Prepare: func(ctx context.Context, sess *session.Session) (Change, error) {
			return prepare(ctx, sess, m)
		}}
	}
	return parts
}

// names has one name for each of the part's states.
func (p *Part) names() []string {
	if len(p.Change.States) > 0 {
		return p.Change.States
	}
	return []string{p.Member.Name()}
}

// CountStates counts the states of some parts.
func CountStates(parts []*Part) (count int) {
	for _, p := range parts {
		count += len(p.names())
	}
	return count
}

// address makes a Session's commands to paste those of this part alone.
func (p *Part) address(sess *session.Session) {
	if p.WordsNameState {
		sess.State = ""
		sess.Workspace = ""
	}
	sess.Frontend = alone{SpellOnly: hint.SpellOnly{Frontend: sess.Frontend}, sess: sess, words: p.Words}
}

// fail words any error while the Session still knows the state's secrets.
func (p *Part) fail(ctx context.Context, sess *session.Session, err error) {
	if err != nil {
		p.Status = Failed
	}
	p.Err = cmp.Or(err, p.Change.Left)
	p.Message = ""
	if p.Err == nil {
		return
	}
	cause := sess.ShortPaths(sess.Message(ctx, p.Err))
	lines := []string{strings.TrimPrefix(cause, p.Member.Name()+": ")}
	if p.Change.Level == verify.Failed {
		lines = append(lines, p.Change.Verdict)
	}
	hints := sess.Scrub(hint.Text(sess.Frontend, p.Err))
	lines = append(lines, hints)
	lacksCommand := len(p.Words) > 0 && !strings.Contains(hints, "\n  tfsurgeon "+p.Words[0])
	saysWayBack := errors.As(p.Err, new(*inUseError)) || errors.As(p.Err, new(*txn.MigratedOnError))
	if lacksCommand && !saysWayBack {
		lines = append(lines, "For this state alone: "+sess.Frontend.Repeat())
	}
	p.Message = strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n")
}

// alone is a hint.Frontend that repeats a request for one part, so that a flag which gets past a refusal reaches no other.
type alone struct {
	hint.SpellOnly
	sess  *session.Session
	words []string
}

// Repeat implements hint.Frontend.
func (a alone) Repeat(choices ...hint.Choice) string {
	if len(choices) > 0 && a.Spell(choices...) == "" {
		return ""
	}
	words := slices.Concat(a.words, hint.Words(choices...))
	for i, word := range words {
		words[i] = a.sess.WithoutSecret(word)
	}
	return a.sess.Command(locate.Target{}, words...)
}
