// Package salvage finds the state in bytes that are not one plain JSON document.
// It does no I/O, takes time linear in its input, and quotes no stored value.
package salvage

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Code names a kind of damage.
type Code string

// Damage whose cure never loses an object.
const (
	Encoding      Code = "encoding"
	NotUTF8       Code = "not-utf8"
	NULBytes      Code = "nul-bytes"
	LinePrefix    Code = "line-prefix"
	LogLines      Code = "log-lines"
	TrailingComma Code = "trailing-comma"
	MissingComma  Code = "missing-comma"
	Wrapped       Code = "wrapped"
)

// Damage that may leave a decision.
const (
	Comment      Code = "comment"
	GarbageTail  Code = "garbage-tail"
	Concatenated Code = "concatenated"
	GitConflict  Code = "git-conflict"
	Empty        Code = "empty"
	Truncated    Code = "truncated"
	BrokenJSON   Code = "broken-json"
	Interrupted  Code = "interrupted-write"
)

// Salvage is the name of the option that keeps every whole object of a broken state.
const Salvage = "salvage"

// MaxDocuments is the most states, whole or broken, that one file may hold.
const MaxDocuments = 16

// Fault is one kind of damage.
type Fault struct {
	Code    Code
	Line    int // from 1, or 0
	Message string
	Cure    string // only where Reading.Cleaned holds the fault
}

// Option is one state that the bytes could become.
type Option struct {
	Name    string
	Summary string // says what is kept, and what is dropped or may be missing
	Text    []byte // valid JSON in UTF-8
}

// Dilemma is damage that leaves several states, or only part of one.
type Dilemma struct {
	Fault
	Options []Option
	// Lossless means that the first option loses no stored object or attribute.
	Lossless bool
}

// Reading is what was found in a state's bytes.
type Reading struct {
	// Cleaned is the damage that Text and every option are cured of.
	Cleaned []Fault
	// Text is valid JSON, which need not be a sound state. It is nil if there is a Dilemma.
	Text    []byte
	Dilemma *Dilemma
	// Serial is the highest one legible, and Lineage the first. They are read only from damaged bytes.
	Serial  uint64
	Lineage string

	merge   Merge
	damaged []byte // the text, if it is not valid JSON
	buried  int    // the line of a comment that holds an object, or 0
}

// Read examines stored bytes. It returns a *statefile.ParseError for input past a
// limit, and for a file that is something other than a damaged state.
func Read(data []byte) (*Reading, error) { return ReadMerged(data, nil) }

// ReadMerged is Read for a file that git may be merging. merge, which may be nil, is called only for a conflict.
func ReadMerged(data []byte, merge Merge) (*Reading, error) {
	text, undone, streamErr := textenc.MaxState.Decode(data)
	inside := unwrap(text, bytes.HasPrefix(data, []byte(gzipMark)))
	if inside != nil {
		text = inside.text
		streamErr = cmp.Or(streamErr, inside.err)
	}
	if errors.Is(streamErr, textenc.ErrTooLarge) {
		return nil, &statefile.ParseError{Problem: statefile.TooLarge, Message: "the file is " + streamErr.Error()}
	}
	if errors.Is(streamErr, textenc.ErrUnknownEncoding) {
		return nil, &statefile.ParseError{Problem: statefile.Unsupported, Message: streamErr.Error()}
	}
	r := &Reading{merge: merge}
	if undone != "" {
		r.note(Encoding, 0, "the file is stored as "+undone+", and Terraform reads only plain UTF-8", "store it as plain UTF-8")
	}
	if inside != nil {
		r.note(Wrapped, 0, "the state lies inside "+inside.describe()+", and Terraform reads only the plain JSON", "take it out, and store it as it was")
	}
	if streamErr == nil && jsonspan.Valid(text) {
		r.Text = r.asUTF8(text, 1)
		return r, nil
	}
	spoiled := len(text) > 0 && text[0] == spoiledByte
	if spoiled {
		text = append([]byte("{"), text[1:]...)
	}
	r.damaged = text
	if err := r.read(text); err != nil {
		return nil, err
	}
	r.askAboutBuried()
	switch {
	case spoiled:
		r.distrust(Interrupted, "a tfsurgeon write was interrupted, so the file may be a mixture of the old state and the new")
	case streamErr != nil:
		r.distrust(BrokenJSON, streamErr.Error()+", so what it holds may be wrong or incomplete")
	}
	return r, nil
}

// spoiledByte is what a local write puts first until it is complete.
const spoiledByte = 0x18

func (r *Reading) read(text []byte) error {
	if len(bytes.Trim(text, blank+"\x00")) == 0 {
		r.Dilemma = &Dilemma{Fault: Fault{Code: Empty, Message: emptiness(text)}}
		return nil
	}
	text = r.withoutPrefixes(text)
	if ours, theirs, line := conflictSides(text); line > 0 {
		return r.readConflict(ours, theirs, line)
	}
	found, err := r.split(text)
	switch {
	case err != nil:
		return err
	case len(found.documents) == 0:
		return r.readHeadless(text)
	case len(found.documents) > 1:
		for i, d := range found.documents {
			d.name = strconv.Itoa(i + 1)
			d.title = "document " + d.name
		}
		message := fmt.Sprintf("the file holds %d states, as appending with >> leaves them, and Terraform refuses all of it", len(found.documents))
		r.reconcile(Fault{Code: Concatenated, Line: found.documents[1].line, Message: message}, found.documents, found.remains)
	case found.documents[0].damage != nil:
		r.readBroken(found.documents[0], found.remains)
	case found.remains != nil:
		r.readTail(found.documents[0], found)
	default:
		r.Text = found.documents[0].text
	}
	return nil
}

func emptiness(text []byte) string {
	switch {
	case len(text) == 0:
		return "the file is empty, which Terraform takes for no state at all"
	case bytes.IndexByte(text, 0) >= 0:
		return "the file is empty but for NUL bytes, as a crash or a full disk leaves it"
	}
	return "the file is empty but for white space, so every record is gone and Terraform refuses it"
}

// readHeadless reads text in which no state begins.
func (r *Reading) readHeadless(text []byte) error {
	_, err := statefile.Parse(text)
	problem, ok := errors.AsType[*statefile.ParseError](err)
	if !ok {
		r.Text = r.asUTF8(text, 1)
		return nil
	}
	if problem.Problem != statefile.Damaged && problem.Problem != statefile.Truncated {
		return problem
	}
	d := &document{text: []byte("{}"), line: 1, damage: &Fault{Code: BrokenJSON, Line: problem.Line, Message: "no state begins anywhere in the file"}}
	d.gap = "anything before the first whole resource, the serial and lineage included"
	r.readBroken(d, text)
	return nil
}

func (r *Reading) readBroken(d *document, remains []byte) {
	d.take(wholeResources(remains))
	if len(unmatchedIDs(remains, d.text)) > 0 {
		d.complete = false
	}
	d.text = r.asUTF8(d.text, d.line)
	r.Dilemma = &Dilemma{Fault: *d.damage, Lossless: d.complete}
	switch count := countObjects(d.text); {
	case d.complete:
		r.Dilemma.Options = []Option{{Salvage, fmt.Sprintf("close the JSON: the list of resources is whole, with %s", objects(count)), d.text}}
	case count > 0:
		r.Dilemma.Options = []Option{{Salvage, fmt.Sprintf("keep what is whole, which is %s; what may be missing is %s", objects(count), d.gap), d.text}}
	}
}

// distrust leaves nothing to be taken without a decision.
func (r *Reading) distrust(code Code, message string) {
	if r.Dilemma == nil {
		summary := fmt.Sprintf("take the file as it reads, with %s, of which any may be wrong, and others missing", objects(countObjects(r.Text)))
		r.Dilemma = &Dilemma{Options: []Option{{Salvage, summary, r.Text}}}
		r.Text = nil
	}
	r.Dilemma.Fault = Fault{Code: code, Message: message}
	r.Dilemma.Lossless = false
}

// note records each kind of damage once.
func (r *Reading) note(code Code, line int, message, cure string) {
	for _, fault := range r.Cleaned {
		if fault.Code == code {
			return
		}
	}
	r.Cleaned = append(r.Cleaned, Fault{code, line, message, cure})
}

func objects(n int) string {
	if n == 1 {
		return "1 object"
	}
	return fmt.Sprintf("%d objects", n)
}
