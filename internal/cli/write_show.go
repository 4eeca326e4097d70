package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/tfsurgeon/tfsurgeon/internal/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/render"
	"github.com/tfsurgeon/tfsurgeon/internal/txn"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

// screen is where a write tells its story: standard output or, under --json, a terminal's standard error.
func (f *factory) screen() io.Writer {
	switch {
	case !f.flags.json:
		f.progress.Stop()
		return f.out
	case f.canAsk():
		f.progress.Stop()
		return f.errOut
	}
	return io.Discard
}

func (w *write) screen() io.Writer   { return w.f.screen() }
func (w *write) style() render.Style { return render.StyleFor(w.screen(), w.f.flags.noColor) }

// shortPath shortens a path below the current directory, and leaves anything else alone.
func (f *factory) shortPath(path string) string {
	if dir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(relative) {
			return relative
		}
	}
	return path
}

func (w *write) preview(side *txn.Side) *preview.Preview {
	policy := w.f.secrets(side.Target)
	policy.Hidden = w.hidden
	return preview.New(side.Difference(), policy)
}

func (w *write) show(side *txn.Side) error {
	out, style := w.screen(), w.style()
	if out == io.Discard {
		return nil
	}
	for _, file := range side.Files {
		w.showFile(out, file)
	}
	if side.Candidate == nil {
		return nil
	}
	changes := w.preview(side)
	if !w.condensed {
		if err := changes.Text(out, style, preview.Brief); err != nil {
			return err
		}
	}
	fmt.Fprintf(out, "%s %s; %s.\n", style.Bold(render.Line(w.f.shortPath(side.Target.Store.Location()))+":"), changes.Summary(), render.Line(headerChange(side)))
	return nil
}

func headerChange(side *txn.Side) string {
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

func fileAction(file txn.FileChange) string {
	switch {
	case file.Before == nil:
		return "create"
	case file.Content == nil:
		return "delete"
	}
	return "update"
}

// showFile prints only the lines that change: the user's own may hold secrets that we cannot know.
func (w *write) showFile(out io.Writer, file txn.FileChange) {
	style := w.style()
	heading := style.Bold(fmt.Sprintf("%s (%s):", render.Line(w.f.shortPath(file.Path)), fileAction(file)))
	if added, appended := bytes.CutPrefix(file.Content, file.Before); w.condensed && appended {
		fmt.Fprintln(out, heading, render.Count(bytes.Count(added, []byte("\n")), "new line"))
		return
	}
	fmt.Fprintln(out, heading)
	if file.Secret && !w.f.flags.showSensitive {
		fmt.Fprintln(out, "  (sensitive content)")
		return
	}
	_, hunks, _ := strings.Cut(string(textdiff.Diff("", file.Before, "", file.Content)), "\n@@")
	for line := range strings.Lines(hunks) {
		text := "  " + strings.TrimRight(line[:1]+" "+render.Text(w.f.scrub(strings.TrimRight(line[1:], "\r\n"))), " ")
		switch line[0] {
		case '+':
			fmt.Fprintln(out, style.Green(text))
		case '-':
			fmt.Fprintln(out, style.Red(text))
		}
	}
}

func (w *write) printNotes() {
	for _, note := range w.notes {
		fmt.Fprintln(w.screen(), render.Text(note))
	}
}

// writeDocument is the JSON of every write.
type writeDocument struct {
	Written     bool           `json:"written"`
	Transaction string         `json:"transaction,omitempty"`
	States      []sideDocument `json:"states"`
	Files       []fileDocument `json:"files"`
	Notes       []string       `json:"notes,omitempty"`
}

type sideDocument struct {
	Location     string           `json:"location"`
	SerialBefore *uint64          `json:"serial_before,omitempty"`
	SerialAfter  *uint64          `json:"serial_after,omitempty"`
	Changes      *preview.Preview `json:"changes"`
	Verification *verify.Verdict  `json:"verification,omitempty"`
	Caveats      []string         `json:"caveats,omitempty"`
}

type fileDocument struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

func (w *write) setResult() error {
	if !w.f.flags.json {
		return nil
	}
	document := writeDocument{Written: w.record != nil, Files: []fileDocument{}, Notes: w.notes}
	if w.record != nil {
		document.Transaction = w.record.ID
	}
	for _, side := range w.Sides {
		entry := sideDocument{Location: side.Target.Store.Location(), Changes: w.preview(side), Verification: w.verdicts[side], Caveats: caveats(side.Target)}
		if before, err := side.State(); err == nil && side.Stored != nil {
			entry.SerialBefore = new(before.Serial())
		}
		if side.Candidate != nil {
			entry.SerialAfter = new(side.Candidate.Serial())
		}
		document.States = append(document.States, entry)
		for _, file := range side.Files {
			document.Files = append(document.Files, fileDocument{file.Path, fileAction(file)})
		}
	}
	common, err := encode(document)
	if err != nil {
		return err
	}
	own, err := encode(w.document)
	if err != nil {
		return err
	}
	if w.document != nil && len(own) > len("{}") {
		common = slices.Concat(common[:len(common)-1], []byte(","), own[1:])
	}
	return w.f.result(common)
}
