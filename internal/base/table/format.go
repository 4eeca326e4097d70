package table

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// Format describes one kind of list.
type Format struct {
	Columns []Column
	// Required holds groups of columns, by their place in Columns. A header names at least one of each group.
	Required [][]int
	// IsValue reports a cell that can be neither a heading nor a title.
	IsValue func(cell string) bool
	MaxRows int

	// Pairs is for a list whose first two columns are Source and Destination. It needs no header, and no row may lack either.
	Pairs bool
	// PlainValues is for pairs whose values may also be plain words, so that two such cells are a row and not a title.
	PlainValues bool
	// Comments start a comment on a line of its own, as # always does, and also after a pair.
	Comments []string
}

// Column is a column that is read.
type Column struct {
	// Headings are its names, the best first. A cell that has a lesser name beside a better one is not read.
	Headings []Heading
	// AnyText is set if a value may start with #.
	AnyText bool
}

// Heading reports whether a cell names a column. It gets the cell's words in lower case, with one space between them.
type Heading func(words string) bool

// Named is a heading that is one of names, which have no spaces.
func Named(names ...string) Heading {
	return func(words string) bool { return slices.Contains(names, strings.ReplaceAll(words, " ", "")) }
}

const (
	sourceWords      = `^(from|old|src|source|current|before)`
	destinationWords = `^(to|new|dst|dest|destination|target|after)`
	placeWords       = `( ?(terraform|tf|resource|state|address|addr|name|location|path|file|url|backend))*$`
)

// The columns of a list of pairs.
var (
	Source      = Column{Headings: []Heading{matching(plainSource), matching(vagueSource)}}
	Destination = Column{Headings: []Heading{matching(plainDestination), StartsAsDestination}}
)

var (
	plainSource      = lazy.Regexp(sourceWords + placeWords)
	plainDestination = lazy.Regexp(destinationWords + placeWords)
	vagueSource      = lazy.Regexp(sourceWords + `($|[^a-z])`)
	vagueDestination = lazy.Regexp(destinationWords + `($|[^a-z])`)
)

// StartsAsDestination is a heading whose first word says where something goes.
func StartsAsDestination(words string) bool { return vagueDestination().MatchString(words) }

func matching(pattern func() *regexp.Regexp) Heading {
	return func(words string) bool { return pattern().MatchString(words) }
}

// Layout is the position of each of a format's columns among a header's cells, or -1.
type Layout []int

// Layout finds the columns among a header's cells or an object's keys. It is nil unless those that are required are there.
// With it comes an error if two cells name one column.
func (f Format) Layout(cells []string) (Layout, error) {
	headings := make([]string, len(cells))
	for i, cell := range cells {
		if !f.IsValue(cell) {
			headings[i] = headingWords(cell)
		}
	}
	layout := slices.Repeat(Layout{-1}, len(f.Columns))
	var twice error
	// Each column takes its best name before any takes a lesser one.
	for rank := range f.mostHeadings() {
		for c, column := range f.Columns {
			if layout[c] >= 0 || rank >= len(column.Headings) {
				continue
			}
			for i, words := range headings {
				if words == "" || slices.Contains(layout, i) || !column.Headings[rank](words) {
					continue
				}
				if layout[c] >= 0 {
					twice = fmt.Errorf("%q and %q name the same column; rename or remove one", cells[layout[c]], cells[i])
					break
				}
				layout[c] = i
			}
		}
	}
	isNamed := func(column int) bool { return layout[column] >= 0 }
	for _, group := range f.required() {
		if !slices.ContainsFunc(group, isNamed) {
			return nil, nil
		}
	}
	return layout, twice
}

func (f Format) required() [][]int {
	if f.Pairs {
		return [][]int{{0}, {1}}
	}
	return f.Required
}

func (f Format) mostHeadings() (most int) {
	for _, column := range f.Columns {
		most = max(most, len(column.Headings))
	}
	return most
}

func headingWords(cell string) string {
	isPunctuation := func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	return strings.Join(strings.FieldsFunc(strings.ToLower(cell), isPunctuation), " ")
}

// pick puts a record's cells in the order of the format's columns.
func (l Layout) pick(cells []string) []string {
	picked := make([]string, len(l))
	for column, position := range l {
		if position >= 0 && position < len(cells) {
			picked[column] = cells[position]
		}
	}
	return picked
}
