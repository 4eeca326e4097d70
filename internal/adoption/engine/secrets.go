package engine

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// shortestID is the length below which finding an ID inside a message is mere chance.
const shortestID = 6

// secrets knows which of an object's values must not be shown or written to a .tf file.
type secrets struct {
	schema *schema.Node // nil with Terraform 0.11
	marks  []statefile.Path
	texts  map[string]bool
	own    secret.Values
	// others holds the secrets of the whole batch. It may be nil.
	others *secret.Values
	// doubtful is an ID that may be a secret. Errors leave it out.
	doubtful string
	// revealed lets differences and suggestions show secrets. Files never get them.
	revealed bool
}

// shareSecrets makes each object's secrets known to the others, which may hold a copy, as a start-up script
// does of a password. A secret that is some object's public identifier is left to be a reference.
func (b *batch) shareSecrets() {
	public := map[string]bool{}
	for _, o := range b.objects {
		if o.entry == nil {
			continue
		}
		for name, v := range o.entry.Attributes() {
			field := o.schema.Fields[name]
			if text, ok := v.(string); ok && field != nil && !field.Settable() && !o.secrets.ownsSecret(attr.Top(name), v) {
				public[text] = true
			}
		}
	}
	shared := &secret.Values{}
	for _, o := range b.objects {
		o.secrets.others = shared
		for text := range o.secrets.texts {
			if !public[text] && !secret.IsPlainWord(text) {
				shared.AddShared(text)
			}
		}
	}
}

// producesSecret reports whether a type has a sensitive result. It may be imported by it, as a password is.
func producesSecret(resource *schema.Node) bool {
	for _, field := range resource.Fields {
		if field.Sensitive && !field.Settable() {
			return true
		}
	}
	return false
}

func (s *secrets) mark(paths []statefile.Path) {
	for _, path := range paths {
		if !slices.ContainsFunc(s.marks, path.HasPrefix) {
			s.marks = append(s.marks, path)
		}
	}
}

// learn remembers the secret texts among an object's values.
func (s *secrets) learn(values any) {
	if document, err := json.Marshal(values); err == nil {
		for _, text := range secret.Found(document) {
			s.add(text)
		}
	}
	attr.Leaves(values, func(path statefile.Path, leaf any) {
		if text, ok := leaf.(string); ok && s.declares(path) {
			s.add(text)
		}
	})
}

func (s *secrets) add(text string) {
	if s.texts == nil {
		s.texts = map[string]bool{}
	}
	s.texts[text] = true
	s.own.AddOwn(text)
}

func (s *secrets) declares(path statefile.Path) bool {
	return s.schema.SensitiveAt(path) || slices.ContainsFunc(s.marks, path.HasPrefix)
}

// holds reports whether v, found at path, is a secret or contains one.
func (s *secrets) holds(path statefile.Path, v any) bool {
	text, _ := v.(string)
	return s.ownsSecret(path, v) || s.others.In(text)
}

// ownsSecret is holds by what the object alone can tell.
func (s *secrets) ownsSecret(path statefile.Path, v any) bool {
	if attr.Empty(v) {
		return false
	}
	if s.declares(path) {
		return true
	}
	text, ok := v.(string)
	return ok && (secret.Named(attr.LastName(path), text) || s.own.In(text))
}

func (s *secrets) scrub(text string) string { return s.own.Hide(text) }

// masked is a generate.Substitute that hides secrets.
func (s *secrets) masked(path statefile.Path, v any) (tfconfig.Expr, bool) {
	return secret.Mask, !s.revealed && s.holds(path, v)
}

// show writes the value at path as HCL, without its secrets.
func (s *secrets) show(path statefile.Path, v any) string {
	if _, hidden := s.masked(path, v); hidden {
		return secret.Mask
	}
	return tfconfig.Literal(attr.Map(v, path, func(at statefile.Path, leaf any) any {
		if mask, hidden := s.masked(at, leaf); hidden {
			return mask
		}
		return leaf
	}))
}

type scrubbedError struct {
	text  string
	cause error
}

func (e *scrubbedError) Error() string { return e.text }
func (e *scrubbedError) Unwrap() error { return e.cause }

// scrubError hides the secrets that a provider echoes in its messages.
func (s *secrets) scrubError(err error) error {
	if err == nil {
		return nil
	}
	text := s.scrub(err.Error())
	if len(s.doubtful) >= shortestID {
		text = strings.ReplaceAll(text, s.doubtful, secret.Mask)
	}
	if text == err.Error() {
		return err
	}
	return &scrubbedError{text, err}
}
