package inventory

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

type field int

const (
	address field = iota
	resourceType
	name
	id
	identity
	provider
	fieldCount
)

// headings are each field's spellings, in tiers. One of an earlier tier makes those of later tiers descriptive.
var headings = [fieldCount][][]string{
	address:      {{"terraformaddress", "tfaddress"}, {"address", "resourceaddress", "addr"}, {"to"}},
	resourceType: {{"terraformtype", "tftype"}, {"type", "resourcetype"}},
	name:         {{"terraformname", "tfname"}, {"name"}, {"resourcename"}},
	id:           {{"importid"}, {"id", "resourceid"}},
	identity:     {{"identity"}},
	provider:     {{"provider"}},
}

// layout is the position of each field among a header's cells or an object's keys, or -1.
type layout [fieldCount]int

// newLayout fails if two cells name one field. The layout is filled even then.
func newLayout(cells []string) (l layout, err error) {
	words := make([]string, len(cells))
	for i, cell := range cells {
		words[i] = strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, cell)
	}
	for f, tiers := range headings {
		l[f] = -1
		for _, tier := range tiers {
			spells := func(word string) bool { return slices.Contains(tier, word) }
			if l[f] = slices.IndexFunc(words, spells); l[f] < 0 {
				continue
			}
			if other := slices.IndexFunc(words[l[f]+1:], spells); other >= 0 {
				err = fmt.Errorf("%q and %q name the same column; rename or remove one", trim(cells[l[f]]), trim(cells[l[f]+1+other]))
			}
			break
		}
	}
	return l, err
}

// complete reports whether the fields are enough to describe an object.
func (l layout) complete() bool {
	return (l[address] >= 0 || l[resourceType] >= 0) && (l[id] >= 0 || l[identity] >= 0)
}

func (l layout) row(cell func(f field, position int) string) Row {
	var values [fieldCount]string
	for f, position := range l {
		if position >= 0 {
			values[f] = cell(field(f), position)
		}
	}
	row := Row{Address: values[address], Type: values[resourceType], Name: values[name], ID: values[id], Provider: values[provider]}
	if values[identity] != "" {
		row.Identity = json.RawMessage(values[identity])
	}
	return row
}
