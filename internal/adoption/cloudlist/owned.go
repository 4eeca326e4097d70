package cloudlist

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// owners tells what the cloud made from what people made.
type owners struct {
	w *walk
	// reasons are by the ID of an object that its children share the fate of.
	reasons map[string]string
	ids     map[string]bool
}

var defaultPointer = lazy.Regexp(`^(default|main)_\w+_id$`)

func (w *walk) owners() *owners {
	own := &owners{w: w, reasons: map[string]string{}, ids: map[string]bool{}}
	for _, objects := range w.objects {
		for _, o := range objects {
			values := fieldsOf(o.Values)
			own.ids[values.text("id")] = true
			for name := range values {
				if defaultPointer().MatchString(name) && values.text(name) != "" {
					own.reasons[values.text(name)] = known.MadeWithParent
				}
			}
		}
	}
	return own
}

func (own *owners) reason(o Object) string {
	values := fieldsOf(o.Values)
	if reason := own.reasons[values.text("id")]; reason != "" {
		return reason
	}
	askedFor := slices.Contains(own.w.Types, o.Type)
	for _, r := range known.Rules() {
		if known.Fits(r.Types, o.Type) && (r.Reason != known.PartOfParent || !askedFor) && r.When.Hold(o.Values) {
			return r.Reason
		}
	}
	for _, r := range relations {
		if r.resourceType == o.Type && (r.reason != known.PartOfParent || !askedFor) && r.applies(subject{o, values, own}) {
			return r.reason
		}
	}
	return ""
}

// subject is what a relation looks at.
type subject struct {
	Object
	values fields
	owners *owners
}

// within tests whether some listed object of a type holds the subject's attribute in one of its own.
func within(attribute, holderType, holderAttribute string) func(subject) bool {
	return func(s subject) bool {
		text := s.values.text(attribute)
		return text != "" && slices.ContainsFunc(s.owners.w.objects[kind{s.Provider, holderType}], func(o Object) bool {
			return strings.Contains(string(o.Values), text) && strings.Contains(string(fieldsOf(o.Values)[holderAttribute]), `"`+text+`"`)
		})
	}
}

// untaggedInHidden tests for an untagged object whose parent the provider leaves out of a sound list.
func untaggedInHidden(attribute, parentType string) func(subject) bool {
	return func(s subject) bool {
		parent := s.values.text(attribute)
		return parent != "" && !s.owners.ids[parent] && len(fieldsOf(s.values["tags"])) == 0 &&
			s.owners.w.failures[kind{s.Provider, parentType}] == ""
	}
}

// doubtEmptyLists reports the lists that filter by an account which the provider was not let to look up.
func (w *walk) doubtEmptyLists() {
	for k, objects := range w.objects {
		if identity := fields(objects[0].Identity); identity["account_id"] == nil || identity.text("account_id") != "" {
			continue
		}
		for _, name := range byAccount {
			if doubted := (kind{k.provider, name}); len(w.objects[doubted]) == 0 {
				w.fail(doubted, "its list is empty, but the provider does not know the account's ID: unset skip_requesting_account_id")
			}
		}
	}
}
