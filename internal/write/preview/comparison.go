package preview

import (
	"fmt"
	"io"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Comparison is a Preview with the two states that it is between.
type Comparison struct {
	Before    Source   `json:"before"`
	After     Source   `json:"after"`
	Different bool     `json:"different"`
	Changes   *Preview `json:"changes"`
}

// Source is one compared state.
type Source struct {
	Name string `json:"name"`
	// Header is nil where there is no state, as before a file was added.
	Header *Header `json:"state,omitempty"`
}

// Header is what a state says of itself.
type Header struct {
	Version          int    `json:"version"`
	Serial           uint64 `json:"serial"`
	Lineage          string `json:"lineage"`
	TerraformVersion string `json:"terraform_version,omitempty"`
}

// NewSource describes a state, which may be nil.
func NewSource(name string, state *statefile.State) Source {
	if state == nil {
		return Source{Name: name}
	}
	return Source{name, NewHeader(state)}
}

// NewHeader reads a state's header.
func NewHeader(state *statefile.State) *Header {
	return &Header{state.Version(), state.Serial(), state.Lineage(), state.TerraformVersion()}
}

// NewComparison counts the lineage as a difference, and nothing else in the headers.
func NewComparison(before, after Source, changes *Preview) *Comparison {
	c := &Comparison{Before: before, After: after, Changes: changes}
	c.Different = !changes.Empty() || c.unrelated()
	return c
}

func (c *Comparison) unrelated() bool {
	a := c.Before.Header
	b := c.After.Header
	return a != nil && b != nil && a.Lineage != b.Lineage
}

func (s Source) label() string {
	if s.Header == nil {
		return termtext.Line(s.Name) + " (no state)"
	}
	return termtext.Line(s.Name)
}

func (c *Comparison) headerChanges() (lines []string) {
	a := c.Before.Header
	b := c.After.Header
	if a == nil || b == nil {
		return nil
	}
	add := func(name, before, after string) {
		if before != after {
			lines = append(lines, name+": "+before+" -> "+after)
		}
	}
	add("lineage", display.String(a.Lineage), display.String(b.Lineage))
	add("serial", fmt.Sprint(a.Serial), fmt.Sprint(b.Serial))
	add("format version", fmt.Sprint(a.Version), fmt.Sprint(b.Version))
	add("written by", display.String(a.TerraformVersion), display.String(b.TerraformVersion))
	return lines
}

// summary holds no text from either state.
func (c *Comparison) summary() string {
	switch {
	case !c.Different:
		return "No differences."
	case c.unrelated():
		return "The lineages differ; " + c.Changes.Summary() + "."
	}
	return c.Changes.Summary() + "."
}

// Text prints the names, the headers' differences, the changes and a summary.
func (c *Comparison) Text(w io.Writer, style termtext.Style) error {
	if err := c.body(w, style); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, style.Bold(c.summary()))
	return err
}

func (c *Comparison) body(w io.Writer, style termtext.Style) error {
	lines := []string{style.Bold("--- " + c.Before.label()), style.Bold("+++ " + c.After.label())}
	for _, line := range c.headerChanges() {
		lines = append(lines, style.Dim(line))
	}
	if _, err := fmt.Fprintln(w, strings.Join(lines, "\n")); err != nil {
		return err
	}
	return c.Changes.Text(w, style, Full)
}
