package salvage

import (
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Names of the options that use a backup.
const (
	Restore = "restore"
	Combine = "combine"
)

// Backup is another copy of a damaged state.
type Backup struct {
	Name  string
	State *statefile.State
}

// Best returns the backup of the state's lineage with the highest serial, or nil.
// Where no lineage is legible, that of the first backup counts.
func (r *Reading) Best(backups []Backup) (best *Backup) {
	for i, b := range backups {
		lineage := r.Lineage
		if lineage == "" {
			lineage = backups[0].State.Lineage()
		}
		if b.State.Lineage() == lineage && (best == nil || b.State.Serial() > best.State.Serial()) {
			best = &backups[i]
		}
	}
	return best
}

// Offer adds to the Dilemma what a backup makes possible, and how it compares with what the file still holds.
func (r *Reading) Offer(b Backup) {
	backup := &document{title: b.Name, text: b.State.Text(), state: b.State}
	restore := Option{Restore, fmt.Sprintf("restore %s (serial %d, %s)", b.Name, b.State.Serial(), objects(len(b.State.Objects()))), backup.text}
	switch {
	case r.Lineage == "":
		restore.Summary += "; the file shows no lineage to check it against, and any later write is missing"
	case r.Serial > b.State.Serial():
		restore.Summary += fmt.Sprintf("; whatever was written up to the file's serial, %d, is missing", r.Serial)
	}
	r.Serial = max(r.Serial, b.State.Serial())

	var combined []Option
	var onlyFile, changed []string
	var sole *statefile.State
	compared := 0
	for i, option := range r.Dilemma.Options {
		state, err := statefile.Parse(option.Text)
		if err != nil {
			continue
		}
		sole = state
		compared++
		onlyFile = append(onlyFile, absent(state, b.State)...)
		for _, o := range state.Objects() {
			if other := b.State.Object(o.Ref()); other != nil && !same(o, other) {
				changed = append(changed, o.Ref().String())
			}
		}
		r.Dilemma.Options[i].Summary += clause("only the backup has", absent(b.State, state))
	}
	restore.Summary += clause("only the damaged file has", distinct(onlyFile)) + clause("the two differ on", distinct(changed))
	switch {
	case compared < len(r.Dilemma.Options):
		restore.Summary += "; part of the damaged file could not be compared with it"
	case compared == 0:
	case len(onlyFile)+len(changed) == 0:
		restore.Summary += "; it has every whole object of the damaged file"
	case compared == 1: // with several readings, combining one would drop the others unsaid
		newer := &document{title: "the file's whole objects", state: sole}
		older := backup
		if backup.serial() > newer.serial() {
			newer, older = older, newer
		}
		if u := join(newer, []*document{older}, true); u != nil && len(u.added) > 0 && sole.Lineage() == b.State.Lineage() {
			combined = []Option{{Combine, u.summary(newer) + "; what is in neither is missing", u.text}}
		}
	}
	r.Dilemma.Options = append(append(r.Dilemma.Options, restore), combined...)
}

func distinct(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func absent(from, in *statefile.State) (refs []string) {
	for _, o := range from.Objects() {
		if in.Object(o.Ref()) == nil {
			refs = append(refs, o.Ref().String())
		}
	}
	return refs
}

func clause(opening string, names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "; " + opening + " " + some(names)
}
