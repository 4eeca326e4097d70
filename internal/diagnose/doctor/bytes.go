package doctor

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func init() {
	for code, meaning := range map[salvage.Code]string{
		salvage.Encoding:      "The file has a byte order mark, or is UTF-16 or gzip.",
		salvage.NotUTF8:       "Some characters are in a legacy code page.",
		salvage.NULBytes:      "NUL bytes lie before or after the JSON.",
		salvage.LinePrefix:    "Lines carry a log's timestamps or colour codes.",
		salvage.LogLines:      "Log lines, Markdown fences or other text lie around the JSON.",
		salvage.TrailingComma: "A comma stands before a closing bracket.",
		salvage.MissingComma:  "A comma is missing between two members or elements.",
		salvage.Comment:       "The JSON has comments in it.",
		salvage.Wrapped:       "The state was saved as base64, as one quoted string, or in an API's reply.",
		salvage.GarbageTail:   "Part of another state lies outside the JSON.",
		salvage.Concatenated:  "The file holds several states, one after another.",
		salvage.GitConflict:   "The file holds git conflict markers.",
		salvage.Empty:         "The file holds nothing, or only white space or NUL bytes.",
		salvage.Truncated:     "The file is cut short.",
		salvage.BrokenJSON:    "The JSON breaks part of the way through.",
		salvage.Interrupted:   "A tfsurgeon write did not finish.",
	} {
		Register(string(code), meaning)
	}
}

// Recovery is the bytes stage, with what lies outside the file. The zero Recovery always runs.
type Recovery struct {
	// Backups is called only when the file alone is not enough. The most trusted comes first.
	Backups func() []salvage.Backup
	// Overruled reports that someone wants to pick an option even where one loses nothing.
	Overruled func(Code) bool
	// Declined, unless nil, reports that a safe cure is to be left out. One of this stage holds back every other cure.
	Declined func(Finding) bool
	// Merge may be nil.
	Merge salvage.Merge
}

// Check returns the stage as a check for Examine.
func (r Recovery) Check() ByteCheck {
	return func(data []byte, _ *statefile.ParseError) ([]Finding, []byte) {
		findings, text, _ := r.examine(data)
		return findings, text
	}
}

// examine also returns the highest serial that it met.
func (r Recovery) examine(data []byte) (findings []Finding, text []byte, serial uint64) {
	reading, err := salvage.ReadMerged(data, r.Merge)
	if problem, ok := errors.AsType[*statefile.ParseError](err); ok {
		return []Finding{unreadable(problem)}, nil, 0
	}
	notUTF8 := slices.IndexFunc(reading.Cleaned, func(f salvage.Fault) bool { return f.Code == salvage.NotUTF8 })
	if notUTF8 >= 0 && reading.Dilemma == nil && !looksWestern(data) {
		if len(reading.Cleaned) == 1 {
			return nil, nil, 0 // The structure stage asks what the bytes are.
		}
		finding := byteFinding(reading.Cleaned[notUTF8])
		finding.choose("They may be damage, or another code page. Convert the file with iconv, or say what these bytes are.",
			Option{Name: "windows-1252", Description: "Read them as Windows-1252, and cure the file's other damage too.", Fix: *becomes(reading.Text)})
		return []Finding{finding}, nil, reading.Serial
	}
	text = reading.Text
	var last []Finding
	if reading.Dilemma != nil {
		var finding Finding
		finding, text = r.dilemma(reading)
		last = []Finding{finding}
	}
	for _, fault := range reading.Cleaned {
		finding := byteFinding(fault)
		// Beside a dilemma, the option that is taken cures this too.
		finding.Cure = sentence(fault.Cure)
		finding.Fix = becomes(reading.Text)
		if last != nil {
			finding.Fix = becomes(data)
		}
		findings = append(findings, finding)
	}
	return append(findings, last...), text, reading.Serial
}

// dilemma also returns the text that is worth examining further, if one is certain.
func (r Recovery) dilemma(reading *salvage.Reading) (Finding, []byte) {
	finding := byteFinding(reading.Dilemma.Fault)
	if reading.Dilemma.Lossless && (r.Overruled == nil || !r.Overruled(finding.Code)) {
		best := reading.Dilemma.Options[0]
		finding.Cure = sentence(best.Summary)
		finding.Fix = becomes(best.Text)
		return finding, best.Text
	}
	if r.Backups != nil {
		if best := reading.Best(r.Backups()); best != nil {
			reading.Offer(*best)
		}
	}
	for _, option := range reading.Dilemma.Options {
		fix := becomes(option.Text)
		fix.Drops = []string{option.Summary}
		finding.Options = append(finding.Options, Option{Name: option.Name, Description: sentence(option.Summary), Fix: *fix})
	}
	finding.Cure = "Choose what to keep, or name another copy with `tfsurgeon repair --restore FILE`."
	if len(finding.Options) == 0 {
		finding.Cure = "No whole object is left. Fetch a copy from a backup, git or the backend's version history, and run `tfsurgeon repair --restore FILE`."
	}
	if reading.Dilemma.Code == salvage.BrokenJSON && reading.Dilemma.Line > 1 {
		finding.Cure = "If this is a slip of a hand edit, correct it in an editor, which loses nothing. " + finding.Cure
	}
	if reading.Dilemma.Code == salvage.Comment {
		finding.Cure = "To keep what is commented out, take the comment marks away in an editor. Otherwise choose to drop it."
	}
	return finding, nil
}

// Repair applies every safe cure, and every choice that decide settles; a nil decide leaves all open.
// Nothing is stored. It also returns the highest serial of the copies that it met, whether or not they were kept.
func (r Recovery) Repair(data []byte, decide Decide, extra ...Check) (_ *Outcome, serial uint64, err error) {
	findings, text, serial := r.examine(data)
	var cleaned []Step
	for _, f := range findings {
		if f.Class() == Safe {
			cleaned = append(cleaned, Step{Finding: f})
		}
	}
	// One new text cures all of them, and must come before any cure that compares keys.
	certain := len(findings) > 0 && len(cleaned) == len(findings) && !declinesAny(r.Declined, findings)
	if certain {
		data = text
	}
	check := ByteCheck(func(current []byte, problem *statefile.ParseError) ([]Finding, []byte) {
		if !certain && bytes.Equal(current, data) { // a large file is salvaged once
			return findings, text
		}
		return r.Check()(current, problem)
	})
	outcome, err := repair(r.Declined, data, decide, slices.Concat([]Check{check}, extra))
	if err == nil && (certain || len(outcome.Steps) > 0) {
		outcome.Steps = append(cleaned, outcome.Steps...)
	}
	return outcome, serial, err
}

func byteFinding(fault salvage.Fault) Finding {
	return Finding{Code: Code(fault.Code), Severity: Error, Line: fault.Line, Explanation: sentence(fault.Message)}
}

func becomes(text []byte) *Fix { return &Fix{Rewrite: func() ([]byte, error) { return text, nil }} }

func sentence(phrase string) string { return strings.ToUpper(phrase[:1]) + phrase[1:] + "." }
