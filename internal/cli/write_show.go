package cli

import (
	"io"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/preview"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// screen is where a write tells its story: standard output or, under --json and --markdown, a terminal's standard error.
func (f *factory) screen() io.Writer {
	switch {
	case !f.flags.json && !f.flags.markdown:
		f.progress.Stop()
		return f.out
	case f.canAsk():
		f.progress.Stop()
		return f.errOut
	}
	return io.Discard
}

func (f *factory) screenStyle() termtext.Style { return termtext.StyleFor(f.screen(), f.flags.noColor) }

// writeDocument is the JSON of every write.
type writeDocument struct {
	Written     bool         `json:"written"`
	Verdict     verify.Level `json:"verdict,omitempty"`
	Transaction string       `json:"transaction,omitempty"`
	proposalDocument
}

// proposalDocument is what a write would do.
type proposalDocument struct {
	States []sideDocument `json:"states"`
	Files  []fileDocument `json:"files"`
	Notes  []string       `json:"notes"`
}

func proposalDocumentOf(w *pipeline.Write) proposalDocument {
	document := proposalDocument{Notes: w.Notes}
	for _, side := range w.Sides {
		document.States = append(document.States, sideDocumentOf(w, side))
		document.Files = append(document.Files, fileDocuments(side)...)
	}
	return document
}

type sideDocument struct {
	Location     string           `json:"location"`
	SerialBefore *uint64          `json:"serial_before,omitempty"`
	SerialAfter  *uint64          `json:"serial_after,omitempty"`
	Changes      *preview.Preview `json:"changes"`
	Verdict      verify.Level     `json:"verdict,omitempty"`
	Verified     bool             `json:"verified"`
	Verification *verify.Verdict  `json:"verification,omitempty"`
	Caveats      []string         `json:"caveats"`
}

type fileDocument struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

func (w *write) setResult() error {
	if !w.f.flags.json {
		return nil
	}
	document := writeDocument{Written: w.Record != nil || w.wroteAhead, proposalDocument: proposalDocumentOf(w.Write)}
	if w.Record != nil {
		document.Transaction = w.Record.ID
	}
	var levels []verify.Level
	for _, side := range w.Sides {
		if side.Verdict != nil {
			levels = append(levels, side.Verdict.Level)
		}
	}
	if len(levels) == len(w.Sides) {
		document.Verdict = verify.Worst(levels...)
	}
	return w.f.result(document, w.document)
}

func sideDocumentOf(w *pipeline.Write, side *txn.Side) sideDocument {
	entry := sideDocument{Location: side.Target.Store.Location(), Changes: w.Preview(side), Verification: side.Verdict, Caveats: backend.CaveatsOf(side.Target.Store)}
	if side.Verdict != nil {
		entry.Verdict = side.Verdict.Level
		entry.Verified = entry.Verdict == verify.Verified
	}
	if before, err := side.State(); err == nil && side.Stored != nil {
		entry.SerialBefore = new(before.Serial())
	}
	if side.Candidate != nil {
		entry.SerialAfter = new(side.Candidate.Serial())
	}
	return entry
}

func fileDocuments(side *txn.Side) (files []fileDocument) {
	for _, file := range side.Files {
		files = append(files, fileDocument{file.Path, pipeline.FileAction(file)})
	}
	return files
}
