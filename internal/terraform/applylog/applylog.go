// Package applylog reads what an apply's output says was created and destroyed.
package applylog

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/object/identity"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ErrNoApply means that a text has no line of an apply.
var ErrNoApply = errors.New("the log holds no output of a Terraform or OpenTofu apply")

// Status is how far a creation, an update or an action got.
type Status string

// The statuses. An object may exist under any of them.
const (
	Started   Status = "started"
	Completed Status = "completed"
	Failed    Status = "failed"
)

// Planned is the status of an update that the log does not show starting.
const Planned Status = "planned"

// Ref is what the log calls an object. It is zero if the log does not say.
type Ref struct {
	// ID is the whole value, or "" if the log does not have it.
	ID string
	// IDKey is the attribute that holds it: "id", or "name" for a type that has none.
	IDKey string
	// Truncated is the text in the log if Terraform shortened the value or CI masked part of it.
	Truncated string
}

// Creation is one attempt to create an object.
type Creation struct {
	Ref
	Status    Status
	Destroyed bool // later in the log
	// Stored means that its apply ran to the end, so that some state recorded it.
	Stored bool
}

// destroy is a destruction that is under way.
type destroy struct {
	Ref
	deposed bool // known only from plain output
}

// Log is what one or more applies did.
type Log struct {
	// Creations has each address's attempts, oldest first.
	Creations map[statefile.Addr][]Creation
	// Planned has what the plans in the log meant to make, since the last apply that ran to its end.
	Planned map[statefile.Addr]Intent
	// Destroying has the addresses at which a destruction began and did not end, in order.
	Destroying []statefile.Addr
	// WholePlan means that Planned lacks nothing that the last apply meant to make.
	WholePlan bool
	// Updates has how far each update in place got. One that was only planned has Planned.
	Updates map[statefile.Addr]Status
	// EveryUpdate means that Updates lacks nothing that the last apply meant to update.
	EveryUpdate bool
	// Actions has, by the address that triggered them, how far each action got, oldest first.
	// It leaves out those that completed before the object's last creation or update began.
	Actions map[statefile.Addr][]Action
}

// Addresses lists, in order, those at which a creation was planned or attempted.
func (l *Log) Addresses() []statefile.Addr {
	all := slices.AppendSeq(slices.Collect(maps.Keys(l.Creations)), maps.Keys(l.Planned))
	slices.SortFunc(all, statefile.Addr.Compare)
	return slices.Compact(all)
}

// UnderWay reports whether some creation has begun and not ended.
func (l *Log) UnderWay() bool {
	for addr := range l.Creations {
		last, _ := l.Latest(addr)
		if last.Status == Started {
			return true
		}
	}
	return false
}

// Latest returns the last attempt to create addr.
func (l *Log) Latest(addr statefile.Addr) (Creation, bool) {
	attempts := l.Creations[addr]
	if len(attempts) == 0 {
		return Creation{}, false
	}
	return attempts[len(attempts)-1], true
}

// Parse reads plain or -json output, and skips every other line.
func Parse(data []byte) (*Log, error) {
	text, _, err := textenc.MaxState.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("the log cannot be read: %w", err)
	}
	p := parser{
		log: Log{
			Creations: map[statefile.Addr][]Creation{},
			Planned:   map[statefile.Addr]Intent{},
			Updates:   map[statefile.Addr]Status{},
			Actions:   map[statefile.Addr][]Action{},
		},
		destroying: map[statefile.Addr][]destroy{},
		planning:   map[statefile.Addr]Intent{},
	}
	for line := range strings.Lines(string(text)) {
		for part := range strings.SplitSeq(withoutEscapes(line), "\r") {
			part = strings.TrimSpace(part)
			if !p.readJSON(part) {
				p.readPlain(withPlainSpaces(part))
			}
		}
	}
	if !p.sawApply {
		return nil, ErrNoApply
	}
	p.log.Destroying = slices.SortedFunc(maps.Keys(p.destroying), statefile.Addr.Compare)
	return &p.log, nil
}

// withPlainSpaces mends a line that was copied from a web page, which has a no-break space for each of Terraform's own.
func withPlainSpaces(line string) string {
	const noBreakSpace = "\u00a0"
	if strings.Contains(line, " ") && !strings.Contains(line, ":"+noBreakSpace) {
		return line
	}
	return strings.ReplaceAll(line, noBreakSpace, " ")
}

type parser struct {
	log        Log
	sawApply   bool
	inError    bool // the last diagnostic was an error, not a warning
	destroying map[statefile.Addr][]destroy
	unstored   []attempt // the completed creations that no apply's end has counted, oldest first
	// planning is the plan that is being read, and lastPlan the last one that ended.
	planning, lastPlan map[statefile.Addr]Intent
	// plannedUpdates counts those of the plan that is being read.
	plannedUpdates int
}

// attempt is a place in Log.Creations.
type attempt struct {
	addr  statefile.Addr
	index int
}

func (p *parser) startCreation(addr statefile.Addr) {
	// Terraform starts an object's creation after its old destroys ended, or before new ones begin.
	delete(p.destroying, addr)
	p.dropCompletedActions(addr)
	if p.lastPlan[addr] == "" {
		p.log.WholePlan = false // This apply runs another plan.
	}
	p.log.Creations[addr] = append(p.log.Creations[addr], Creation{Status: Started})
}

func (p *parser) startUpdate(addr statefile.Addr) {
	if p.log.Updates[addr] != Planned {
		p.log.EveryUpdate = false // This apply runs another plan.
	}
	p.log.Updates[addr] = Started
	p.dropCompletedActions(addr)
}

// ensureCreating covers a log whose beginning was cut off.
func (p *parser) ensureCreating(addr statefile.Addr) {
	if !p.creating(addr) {
		p.startCreation(addr)
	}
}

func (p *parser) creating(addr statefile.Addr) bool {
	last, _ := p.log.Latest(addr)
	return last.Status == Started
}

func (p *parser) endCreation(addr statefile.Addr, status Status, ref Ref) {
	p.ensureCreating(addr)
	attempts := p.log.Creations[addr]
	attempts[len(attempts)-1] = Creation{Ref: ref, Status: status}
	if status == Completed {
		p.unstored = append(p.unstored, attempt{addr, len(attempts) - 1})
	}
}

// endApply goes by the count of objects added, because a killed apply may come before with nothing to mark its end.
func (p *parser) endApply(added int) {
	p.sawApply = true
	p.log.WholePlan = false
	p.log.EveryUpdate = false
	clear(p.log.Planned)
	clear(p.planning)
	clear(p.destroying)
	first := len(p.unstored) - min(max(added, 0), len(p.unstored))
	for _, a := range p.unstored[first:] {
		p.log.Creations[a.addr][a.index].Stored = true
	}
	p.unstored = p.unstored[:first]
}

func (p *parser) startDestroy(addr statefile.Addr, d destroy) {
	if !slices.Contains(p.destroying[addr], d) {
		p.destroying[addr] = append(p.destroying[addr], d)
	}
}

// endDestroy knows the object only if one destroy was under way at addr, since the last line has no ID.
func (p *parser) endDestroy(addr statefile.Addr) {
	pending := p.destroying[addr]
	if len(pending) != 1 {
		return
	}
	delete(p.destroying, addr)
	attempts := p.log.Creations[addr]
	for i := range attempts {
		if gone := pending[0].Ref; gone != (Ref{}) && attempts[i].Ref == gone {
			attempts[i].Destroyed = true
		}
	}
}

func newRef(key, value string) Ref {
	// Terraform shortens to 80 characters, with dots after the 39th.
	runes := []rune(value)
	switch {
	case !identity.Same(value, value), value == "<sensitive>": // Importing a random_password's "none" would make that the password.
		return Ref{}
	case len(runes) == 80 && string(runes[39:42]) == "...", strings.Contains(value, "***"), strings.Contains(value, "[MASKED]"),
		!utf8.ValidString(value): // A console has written it in its own code page.
		return Ref{IDKey: key, Truncated: value}
	}
	return Ref{ID: value, IDKey: key}
}

func managed(text string) (statefile.Addr, bool) {
	addr, err := statefile.ParseAddr(text)
	return addr, err == nil && !addr.IsModule() && addr.Mode == statefile.Managed
}
