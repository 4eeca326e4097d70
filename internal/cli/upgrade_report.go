package cli

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reportUpgrade tells of the corrections in place of a difference, in which every object would appear.
func (w *write) reportUpgrade(old *statefile.State, notes []statefile.UpgradeNote) {
	w.Condensed = true
	w.document = struct {
		VersionBefore int                     `json:"version_before"`
		Corrections   []statefile.UpgradeNote `json:"corrections"`
	}{old.Version(), notes}

	var texts []string
	subjects := map[string][]string{}
	for _, note := range notes {
		if subjects[note.Text] == nil {
			texts = append(texts, note.Text)
		}
		subjects[note.Text] = append(subjects[note.Text], note.Subject)
	}
	for _, text := range texts {
		if list := slices.Compact(subjects[text]); list[0] != "" {
			text += ":\n  " + strings.Join(list, "\n  ")
		}
		w.Notes = append(w.Notes, text)
	}
}
