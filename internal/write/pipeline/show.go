package pipeline

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Preview is the change to a side, masked.
func (w *Write) Preview(side *txn.Side) *preview.Preview {
	policy := w.Session.Secrets(side.Target)
	policy.Hidden = w.Hidden
	return preview.New(side.Difference(), policy)
}

// Show prints the change to a side and its files.
func (w *Write) Show(side *txn.Side) error {
	out := w.Screen()
	style := w.Style
	if out == io.Discard {
		return nil
	}
	for _, file := range side.Files {
		w.ShowFile(out, file)
	}
	if side.Candidate == nil {
		return nil
	}
	changes := w.Preview(side)
	if !w.Condensed {
		if err := changes.Text(out, style, preview.Brief); err != nil {
			return err
		}
	}
	place := w.Session.ShortPath(side.Target.Store.Location())
	if name := w.Names[side]; name != "" {
		place = name + " (" + place + ")"
	}
	fmt.Fprintf(out, "%s %s; %s.\n", style.Bold(termtext.Line(place)+":"), changes.Summary(), termtext.Line(HeaderChange(side)))
	return nil
}

// HeaderChange says what a proposal does to serial, format version, lineage and encoding.
func HeaderChange(side *txn.Side) string {
	after := side.Candidate
	before, err := side.State()
	if err != nil || side.Stored == nil {
		return fmt.Sprintf("serial %d", after.Serial())
	}
	text := fmt.Sprintf("serial %d -> %d", before.Serial(), after.Serial())
	if before.Version() != after.Version() {
		text += fmt.Sprintf("; format version %d -> %d", before.Version(), after.Version())
	}
	if before.Lineage() != after.Lineage() {
		text += fmt.Sprintf("; lineage %q -> %q", before.Lineage(), after.Lineage())
	}
	if before.Encoding() != "" && after.Encoding() == "" {
		text += fmt.Sprintf("; was %s, becomes plain UTF-8", before.Encoding())
	}
	return text
}

// FileAction is "create", "update" or "delete".
func FileAction(file txn.FileChange) string {
	switch {
	case file.Before == nil:
		return "create"
	case file.Content == nil:
		return "delete"
	}
	return "update"
}

// ShowFile prints only the lines that change: the user's own may hold secrets that we cannot know.
func (w *Write) ShowFile(out io.Writer, file txn.FileChange) {
	style := w.Style
	heading := style.Bold(fmt.Sprintf("%s (%s):", termtext.Line(w.Session.ShortPath(file.Path)), FileAction(file)))
	if added, appended := bytes.CutPrefix(file.Content, file.Before); w.Condensed && appended {
		fmt.Fprintln(out, heading, termtext.Count(bytes.Count(added, []byte("\n")), "new line"))
		return
	}
	fmt.Fprintln(out, heading)
	if file.Secret && !w.Session.ShowSensitive {
		fmt.Fprintln(out, "  (sensitive content)")
		return
	}
	if !w.Session.ShowSensitive {
		file.Before = tfconfig.WithoutSensitiveDefaults(file.Before, secret.Mask)
		file.Content = tfconfig.WithoutSensitiveDefaults(file.Content, secret.Mask)
	}
	_, hunks, _ := strings.Cut(string(textdiff.Diff("", file.Before, "", file.Content)), "\n@@")
	for line := range strings.Lines(hunks) {
		text := "  " + strings.TrimRight(line[:1]+" "+termtext.Text(w.withoutSecrets(strings.TrimRight(line[1:], "\r\n"))), " ")
		switch line[0] {
		case '+':
			fmt.Fprintln(out, style.Green(text))
		case '-':
			fmt.Fprintln(out, style.Red(text))
		}
	}
}

// withoutSecrets also masks a credential that is written out in a block which moves.
func (w *Write) withoutSecrets(line string) string {
	line = w.Session.Scrub(line)
	argument := literalArgument().FindStringSubmatchIndex(line)
	if argument == nil || w.Session.ShowSensitive {
		return line
	}
	name := line[argument[2]:argument[3]]
	value := line[argument[4]:argument[5]]
	if secret.Named(name, value) || secret.Evident(value) {
		return line[:argument[4]] + secret.Mask + line[argument[5]:]
	}
	return line
}

var literalArgument = lazy.Regexp(`([\w-]+)"?\s*=\s*"((?:[^"\\$]|\\.|\$[^{"])+\$?)"`)

// noteWarnings adds what must be said of any change, unless its proposer has said it.
func (w *Write) noteWarnings(side *txn.Side) {
	if side.Candidate == nil {
		return
	}
	var elsewhere []*statefile.State
	for _, other := range w.Sides {
		if stored, err := other.State(); other != side && err == nil {
			elsewhere = append(elsewhere, cmp.Or(other.Candidate, stored))
		}
	}
	for _, warning := range op.Warnings(side.Difference(), side.Candidate, elsewhere...) {
		if !slices.Contains(w.Notes, warning) {
			w.Notes = append(w.Notes, warning)
		}
	}
}

// Note adds a note of these sentences, of which a hint may be "".
func (w *Write) Note(sentences ...string) {
	w.Notes = append(w.Notes, strings.TrimSpace(strings.Join(sentences, " ")))
}

// PrintNotes prints the Notes.
func (w *Write) PrintNotes() {
	for _, note := range w.Notes {
		fmt.Fprintln(w.Screen(), termtext.Text(note))
	}
}
