package loss

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mostListed bounds the losses that a message spells out, and the flags that it offers.
const mostListed = 50

// Discards are the addresses and patterns whose loss the user has agreed to.
type Discards []string

// Unnamed returns the losses that the user has not agreed to. A discard names an instance, its resource or a module around it.
func (all Discards) Unnamed(losses []Loss) []Loss {
	losses = slices.Clone(losses)
	for _, text := range all {
		covers := covering(text)
		losses = slices.DeleteFunc(losses, func(l Loss) bool { return covers(l.Ref.Addr) })
	}
	return losses
}

func covering(discard string) func(statefile.Addr) bool {
	// A star in an address that parses is part of a key, as in "*.example.com".
	if named, err := statefile.ParseAddr(discard); err == nil {
		return named.Contains
	}
	fits := selector.Fitting(discard)
	return func(addr statefile.Addr) bool { return fits(addr.String()) }
}

// Choice asks whether to go on with the losses. Action begins a sentence, as "Pushing this file" does.
func Choice(action string, losses []Loss) consent.Choice {
	lines := []string{action + " would lose what the stored state records of " + termtext.Count(len(losses), "object") + ":"}
	for _, l := range losses[:min(len(losses), mostListed)] {
		lines = append(lines, "  "+termtext.Line(l.String()))
	}
	if len(losses) > mostListed {
		lines = append(lines, fmt.Sprintf("  and %d more", len(losses)-mostListed))
	}
	return consent.Choice{Stake: strings.Join(lines, "\n"), Question: "Discard that?", Answers: Answers(losses)}
}

// Answers agree to the losses.
func Answers(losses []Loss) []hint.Choice {
	var answers []hint.Choice
	for _, address := range Addresses(losses) {
		answers = append(answers, hint.Discard.To(address))
	}
	return answers
}

// Addresses name the losses as narrowly as a list that a person can read allows.
func Addresses(losses []Loss) []string {
	var instances, resources []string
	for _, l := range losses {
		instances = append(instances, l.Ref.Addr.String())
		resources = append(resources, l.Ref.Addr.Resource().String())
	}
	instances = slices.Compact(instances)
	resources = slices.Compact(resources)
	switch {
	case len(instances) <= mostListed:
		return instances
	case len(resources) <= mostListed:
		return resources
	}
	return []string{"*"}
}

func (l Loss) String() string {
	object := "the object"
	if l.ID != "" {
		object += " with ID " + l.ID
	}
	var what string
	switch {
	case l.Kind == Secret && !l.Replaced:
		what = "its secret " + strings.Join(l.Attributes, ", ") + " is dropped, and an import may not read it again"
	case l.Kind == Secret:
		what = "its secret " + strings.Join(l.Attributes, ", ") + " is overwritten, and a refresh may not read it again"
	case l.Kind == GeneratedValue && l.Replaced:
		what = "its generated value is overwritten, and the state is the only copy"
	case l.Kind == GeneratedValue:
		what = "its generated value is dropped, and the state is the only copy"
	case l.Replaced:
		what = object + " gives way to another, and nothing would manage it"
	default:
		what = object + " is forgotten, and nothing would manage it"
	}
	return l.Ref.String() + ": " + what
}
