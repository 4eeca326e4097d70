package doctor

import (
	"bytes"
	"cmp"
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/envelope"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Unreadable is the finding for a file that no check has a better word for.
var Unreadable = Register("unreadable", "The file cannot be read as a state, and no automatic cure is known.")

// Retired is the finding for what a migration left in a state's place.
var Retired = Register("retired", "A migration retired this state, so that no tool uses it by mistake.")

// Check is a ByteCheck or a StateCheck.
type Check interface{ isCheck() }

// ByteCheck looks at a file that is not plain JSON; problem is what statefile.Parse said of it,
// and nil if only the encoding is unusual. Besides its findings it returns the text that the later
// stages should look at: its best reading of data, or nil for none. The first check with findings
// is the only one heard, so extra ones go before the zero Recovery.
type ByteCheck func(data []byte, problem *statefile.ParseError) (findings []Finding, text []byte)

// StateCheck looks at a state that parses. Offsets and patches refer to its Text.
type StateCheck func(*statefile.State) []Finding

func (ByteCheck) isCheck()  {}
func (StateCheck) isCheck() {}

// Report is the outcome of an examination.
type Report struct {
	// Findings are in the order of the stages.
	Findings []Finding
	// State is the best reading of the file, or nil if there is none.
	State *statefile.State

	stages []stage
}

// stage is findings together with the text that their fixes refer to.
type stage struct {
	text     []byte
	state    *statefile.State
	findings []Finding
	// blocks is set if later stages looked at another text, so that their fixes have to wait.
	blocks bool
}

// Examine reports all that is wrong with data, which can be anything.
func Examine(data []byte, extra ...Check) *Report {
	r := &Report{}
	checks := append(slices.Clip(extra), Recovery{}.Check())
	text := data
	problem := r.parse(data)
	if problem != nil && problem.Problem == statefile.Retired {
		finding := Finding{Code: Retired, Severity: Error, Explanation: sentence(problem.Message), Cure: tombstone.Advice}
		r.add(stage{text: data, findings: []Finding{finding}})
		return r
	}
	if problem != nil && (problem.Problem == statefile.Encrypted || envelope.Is(data)) {
		r.add(stage{text: data, findings: []Finding{ExamineEnvelope(data)}})
		return r
	}
	if !r.isPlainJSON(data, problem) {
		text = r.examineBytes(data, problem, checks)
		if text == nil {
			return r
		}
		problem = r.parse(text)
	}
	if r.State != nil {
		text = r.State.Text()
	}
	var structure []Finding
	if problem == nil || problem.Problem == statefile.Invalid {
		structure = examineStructure(text)
	}
	if problem != nil && !slices.ContainsFunc(structure, func(f Finding) bool { return f.Severity == Error }) {
		structure = append(structure, unreadable(problem))
	}
	r.add(stage{text: text, findings: structure})
	if r.State != nil {
		var findings []Finding
		for _, check := range checks {
			if check, ok := check.(StateCheck); ok {
				findings = append(findings, check(r.State)...)
			}
		}
		r.add(stage{text: text, state: r.State, findings: findings})
	}
	return r
}

// Structure runs the structure stage alone, on a state that is already parsed.
func Structure(state *statefile.State) []Finding {
	findings := examineStructure(state.Text())
	setLines(state.Text(), findings)
	return findings
}

func (r *Report) parse(data []byte) *statefile.ParseError {
	var err error
	r.State, err = statefile.Parse(data)
	problem, _ := errors.AsType[*statefile.ParseError](err)
	return problem
}

func (r *Report) isPlainJSON(data []byte, problem *statefile.ParseError) bool {
	if problem == nil {
		return r.State.Encoding() == ""
	}
	return problem.Problem == statefile.Invalid && jsonspan.Validate(data) == nil
}

// examineBytes returns the text for the later stages, or nil.
func (r *Report) examineBytes(data []byte, problem *statefile.ParseError, checks []Check) []byte {
	r.State = nil
	for _, check := range checks {
		if check, ok := check.(ByteCheck); ok {
			if findings, text := check(data, problem); len(findings) > 0 {
				r.add(stage{text: data, findings: findings, blocks: true})
				return decoded(text)
			}
		}
	}
	if problem != nil && problem.Problem != statefile.Invalid {
		r.add(stage{text: data, findings: []Finding{unreadable(problem)}})
		return nil
	}
	return decoded(data)
}

func decoded(data []byte) []byte {
	if text, _, err := textenc.MaxState.Decode(data); err == nil {
		return text
	}
	return data
}

func unreadable(problem *statefile.ParseError) Finding {
	return Finding{
		Code: Unreadable, Severity: Error, Line: problem.Line, Explanation: problem.Message,
		Cure: "Check that this is the right file; if it is, correct it by hand or restore a backup.",
	}
}

func (r *Report) add(s stage) {
	setLines(s.text, s.findings)
	r.stages = append(r.stages, s)
	r.Findings = append(r.Findings, s.findings...)
}

// setLines counts lines once, however many findings there are.
func setLines(text []byte, findings []Finding) {
	var placed []*Finding
	for i := range findings {
		if findings[i].offset > 0 {
			placed = append(placed, &findings[i])
		}
	}
	slices.SortFunc(placed, func(a, b *Finding) int { return cmp.Compare(a.offset, b.offset) })
	line := 1
	from := 0
	for _, f := range placed {
		to := min(f.offset-1, len(text))
		line += bytes.Count(text[from:to], []byte("\n"))
		from = to
		f.Line = line
	}
}
