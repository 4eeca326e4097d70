package doctor

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// walker makes the one pass over valid JSON that finds the faults of its structure.
// It does without statefile.Parse, which stops at the first of them.
type walker struct {
	text     []byte
	cursor   *jsonspan.Cursor
	style    jsonspan.Style
	version  int
	strict   bool // whether unknown fields are findings
	markers  bool // whether unknownMarker occurs at all
	findings []Finding

	duplicates jsonspan.Duplicates
	resources  []resource
	instances  []instance
	graph      graph
	modules    map[string]moduleInfo
	providers  map[string]*providerInfo
	goodPaths  map[string]bool // values of sensitive_attributes, of which a state has few distinct ones
	deposedKey uint32          // the last one handed out
	usedKeys   map[string]bool
}

func newWalker(text []byte) *walker {
	return &walker{
		text: text, cursor: jsonspan.NewCursor(text), style: jsonspan.StyleOf(text), markers: bytes.Contains(text, []byte(unknownMarker)),
		graph: graph{index: map[string]int{}}, modules: map[string]moduleInfo{}, providers: map[string]*providerInfo{},
		goodPaths: map[string]bool{}, usedKeys: map[string]bool{},
	}
}

func examineStructure(text []byte) []Finding { return newWalker(text).run() }

func (w *walker) run() []Finding {
	w.checkUTF8()
	w.state()
	slices.SortStableFunc(w.findings, func(a, b Finding) int { return cmp.Compare(a.offset, b.offset) })
	return w.findings
}

// StrictStructure is Structure for text that a person has just typed, where an unknown field is a slip.
func StrictStructure(state *statefile.State) []Finding {
	w := newWalker(state.Text())
	w.strict = true
	return w.run()
}

// StrictObject is StrictStructure for one object of a state with the given format version.
func StrictObject(o *statefile.Object, version int) []Finding {
	w := newWalker(o.JSON())
	w.strict = true
	w.version = version
	if version < 4 {
		w.legacyObject()
	} else {
		w.instance()
	}
	w.label(w.findings, o.Ref().String())
	return w.findings
}

func (w *walker) of(span jsonspan.Span) jsonspan.Value { return span.Of(w.text) }

// report adds a finding, whose cure is set on the result before the next report.
func (w *walker) report(code Code, severity Severity, at jsonspan.Span, format string, args ...any) *Finding {
	f := Finding{Code: code, Severity: severity, Explanation: fmt.Sprintf(format, args...), Cure: "Correct it by hand, or restore a backup."}
	w.findings = append(w.findings, f.At(at.Start))
	return &w.findings[len(w.findings)-1]
}

func (f *Finding) safe(cure string, patches ...jsonspan.Patch) {
	f.Cure = cure
	f.Fix = &Fix{Patches: patches}
}

func (f *Finding) choose(cure string, options ...Option) {
	f.Cure = cure
	f.Options = options
}

func option(name, description string, patches ...jsonspan.Patch) Option {
	return Option{Name: name, Description: description, Fix: Fix{Patches: patches}}
}

func (o Option) dropping(what string) Option {
	o.Fix.Drops = []string{what}
	return o
}

// label gives an address, which is known only at the end of a record, to the findings that have none.
func (w *walker) label(findings []Finding, address string) {
	for i := range findings {
		f := &findings[i]
		if f.Address != "" {
			continue
		}
		f.Address = address
		for _, o := range f.Options {
			for j, drop := range o.Fix.Drops {
				o.Fix.Drops[j] = address + ": " + drop
			}
		}
	}
}

func (w *walker) remove(item jsonspan.Item) jsonspan.Patch {
	return jsonspan.Remove(w.text, item.Span())
}

func setString(span jsonspan.Span, text string) jsonspan.Patch {
	return jsonspan.Replace(span, jsonspan.Quote(text))
}

// newDeposedKey returns a key that the state does not use. Such keys mean nothing.
func (w *walker) newDeposedKey() string {
	for {
		w.deposedKey++
		if key := fmt.Sprintf("%08x", w.deposedKey); !w.usedKeys[key] {
			return key
		}
	}
}
