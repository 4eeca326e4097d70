package upgrade

import (
	"fmt"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// screen refuses a state with records where the conversion would not look, since it writes a new
// document without them. It notes wrong sizes, which old providers left in states that were sound.
func screen(old *statefile.State) (notes []statefile.UpgradeNote, err error) {
	for _, f := range doctor.Structure(old) {
		switch {
		case f.Code == doctor.StrayObjects, f.Code == doctor.MisspeltField && f.Severity == doctor.Error:
			return nil, fmt.Errorf("the state is damaged, and an upgrade could lose objects: line %d: %s\n`tfsurgeon doctor` gives the cure", f.Line, f.Explanation)
		case f.Code == doctor.FlatmapCount:
			note := statefile.UpgradeNote{
				Subject: f.Address, Text: "A stored size does not match its entries, so some may be left out; to keep them all, run `tfsurgeon repair` on the old state first",
			}
			if len(notes) == 0 || notes[len(notes)-1] != note {
				notes = append(notes, note)
			}
		}
	}
	return notes, nil
}
