package timeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Event is one change in the life of an object.
type Event struct {
	Change
	Entry *Entry
	// FormerAddress is where an object that was added had been before it went, or "".
	FormerAddress string
	// RestoreFrom and RestoreAddress name the object as the change left it or, if it went, as it last was.
	// RestoreFrom is "" if only the present state has that.
	RestoreFrom, RestoreAddress string
	// Whole means that no state is stored now, so that only all of that copy can be restored.
	Whole bool
	// OtherLineage means that a state of another lineage has since taken that copy's place.
	OtherLineage bool
}

// life is one object, followed through its addresses.
type life struct {
	address string // the latest
	wanted  bool
}

// Object returns the events, newest first, of each object that has ever had an address which arg selects.
// It follows them to the addresses that they had before and after.
func (l *Log) Object(arg string) ([]Event, error) {
	selected, err := selector.Addresses(l.addresses(), arg)
	if errors.Is(err, statefile.ErrNotFound) {
		return nil, fmt.Errorf("no copy that could be read has that object: %w", err)
	}
	if err != nil {
		return nil, err
	}
	f := follower{stored: map[string]*life{}, gone: map[string]*life{}}
	previous := &Entry{}
	for _, entry := range slices.Backward(l.Entries) {
		if entry.Problem == "" {
			f.follow(previous, entry)
			previous = entry
		}
	}
	for i, event := range f.events {
		if selected[event.Address] {
			f.lives[i].wanted = true
		}
	}
	var events []Event
	for i, event := range slices.Backward(f.events) {
		if f.lives[i].wanted {
			event.Whole = l.Entries[0].Deleted
			event.OtherLineage = l.hasNewLineageSince(event.RestoreFrom)
			events = append(events, event)
		}
	}
	return events, nil
}

func (l *Log) hasNewLineageSince(name string) bool {
	from := slices.IndexFunc(l.Entries, func(e *Entry) bool { return e.Name == name })
	return slices.ContainsFunc(l.Entries[:max(from, 0)], func(e *Entry) bool { return e.NewLineage })
}

func (l *Log) addresses() []string {
	seen := map[string]bool{}
	for _, entry := range l.Entries {
		for _, change := range entry.Changes {
			seen[change.Address] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// follower tells which object each change is about.
type follower struct {
	stored map[string]*life // by subject
	gone   map[string]*life // by token
	// events are oldest first, and lives has the object of each.
	events []Event
	lives  []*life
}

// follow takes one write. Its objects all leave before any arrives, since two may swap places.
func (f *follower) follow(previous, entry *Entry) {
	moving := map[string]*life{}
	for _, change := range entry.Changes {
		switch change.Action {
		case diff.Moved:
			moving[change.Subject()] = f.stored[change.previousSubject()]
			delete(f.stored, change.previousSubject())
		case diff.Removed:
			object := f.add(Event{Change: change, Entry: entry, RestoreFrom: previous.Name}, f.stored[change.Subject()])
			delete(f.stored, change.Subject())
			if change.token != "" {
				f.gone[change.token] = object
			}
		default:
		}
	}
	for _, change := range entry.Changes {
		event := Event{Change: change, Entry: entry, RestoreFrom: entry.Name}
		var object *life
		switch change.Action {
		case diff.Removed:
			continue
		case diff.Moved:
			object = moving[change.Subject()]
		case diff.Changed:
			object = f.stored[change.Subject()]
		case diff.Added:
			object = f.gone[change.token]
			delete(f.gone, change.token)
			if object != nil {
				event.FormerAddress = object.address
			}
		}
		f.stored[change.Subject()] = f.add(event, object)
	}
}

// add notes an event of an object, which is nil if it is new.
func (f *follower) add(event Event, object *life) *life {
	if object == nil {
		object = &life{}
	}
	object.address = event.Address
	event.RestoreAddress = event.Address
	f.events = append(f.events, event)
	f.lives = append(f.lives, object)
	return object
}

// mostNames bounds the attributes that Describe names.
const mostNames = 8

// Describe says what happened to the object, as in "changed: tags".
func (e Event) Describe() string {
	var what string
	switch {
	case e.Action == diff.Removed && e.Entry.Deleted:
		what = "went with the whole state"
	case e.Action == diff.Removed:
		what = "went"
	case e.Action == diff.Moved:
		what = "moved from " + e.previousSubject()
	case e.Replaced:
		what = "was replaced"
	case e.Action == diff.Changed:
		what = "changed"
	case e.Entry.Oldest:
		what = "was there already"
	case e.FormerAddress == e.Address:
		what = "came back"
	case e.FormerAddress != "":
		what = "appeared, with the ID that " + e.FormerAddress + " had"
	default:
		what = "appeared"
	}
	names := slices.Concat(e.Attributes, e.Fields)
	if len(names) == 0 {
		return what
	}
	return what + ": " + termtext.Some(names, mostNames)
}
