package engine

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/buried"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/schema"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/secret"
)

// shortestSecret is the length below which finding a secret inside another text is mere chance.
const shortestSecret = 6

// secrets knows which of an object's values must not be shown or written to a .tf file.
type secrets struct {
	schema *schema.Node // nil with Terraform 0.11
	marks  []value.Path
	texts  []string // longest first
	// doubtful is an ID that may be a secret. Errors leave it out.
	doubtful string
	// revealed lets differences and suggestions show secrets. Files never get them.
	revealed bool
	// others holds the secrets of the whole batch.
	others secretIndex
}

// secretIndex holds secrets by their first bytes, so that one pass over a text finds any of them.
type secretIndex map[string][]string

// shortestShared is the length below which a secret of one object is not looked for in the others.
const shortestShared = 8

func (x secretIndex) foundIn(text string) bool {
	for ; len(x) > 0 && len(text) >= shortestShared; text = text[1:] {
		if slices.ContainsFunc(x[text[:shortestShared]], func(known string) bool { return strings.HasPrefix(text, known) }) {
			return true
		}
	}
	return false
}

// Providers mark a whole argument sensitive, also where it holds "production" or "us-east-1".
var plainSetting = lazy.Regexp(`^([A-Za-z]{1,11}|\d{1,12}|[a-z]+-[a-z]+-?\d[a-z]?)$`)

// shareSecrets makes each object's secrets known to the others, which may hold a copy, as a start-up script
// does of a password. A secret that is some object's public identifier is left to be a reference.
func (b *batch) shareSecrets() {
	public, index := map[string]bool{}, secretIndex{}
	for _, o := range b.objects {
		if o.entry == nil {
			continue
		}
		for name, v := range o.entry.Attributes() {
			field := o.schema.Fields[name]
			if text, ok := v.(string); ok && field != nil && !field.Settable() && !o.secrets.ownsSecret(value.Path{}.Key(name), v) {
				public[text] = true
			}
		}
	}
	for _, o := range b.objects {
		o.secrets.others = index
		for _, text := range o.secrets.texts {
			if len(text) >= shortestShared && !public[text] && !plainSetting().MatchString(text) {
				index[text[:shortestShared]] = append(index[text[:shortestShared]], text)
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

func (s *secrets) mark(paths []value.Path) {
	for _, path := range paths {
		if !slices.ContainsFunc(s.marks, path.Within) {
			s.marks = append(s.marks, path)
		}
	}
}

// learn remembers the secret texts among an object's values.
func (s *secrets) learn(values any) {
	value.Leaves(values, func(path value.Path, leaf any) {
		if text, ok := leaf.(string); ok && (s.ownsSecret(path, text) || buried.Labelled(values, path)) {
			s.add(text)
		}
	})
}

func (s *secrets) add(text string) {
	if text != "" && !slices.Contains(s.texts, text) {
		s.texts = append(s.texts, text)
		slices.SortStableFunc(s.texts, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

// holds reports whether v, found at path, is a secret as a whole.
func (s *secrets) holds(path value.Path, v any) bool {
	text, _ := v.(string)
	return s.ownsSecret(path, v) || s.others.foundIn(text) || s.others.foundIn(buried.Decoded(text))
}

// ownsSecret is holds by what the object alone can tell.
func (s *secrets) ownsSecret(path value.Path, v any) bool {
	if value.Empty(v) {
		return false
	}
	if s.schema.SensitiveAt(path) || slices.ContainsFunc(s.marks, path.Within) {
		return true
	}
	text, ok := v.(string)
	// An ARN says where a secret is kept, and is worth a reference.
	named := secret.Name(path.Name()) && !strings.HasPrefix(text, "arn:")
	return ok && (named || s.scrub(text) != text || buried.In(text))
}

func (s *secrets) scrub(text string) string {
	for _, known := range s.texts {
		if text == known {
			return secret.Mask
		}
		if quoted := hcledit.Quote(known); len(known) >= shortestSecret {
			text = strings.NewReplacer(known, secret.Mask, quoted[1:len(quoted)-1], secret.Mask).Replace(text)
		}
	}
	return text
}

// masked is a generate.Substitute that hides secrets.
func (s *secrets) masked(path value.Path, v any) (hcledit.Expr, bool) {
	return secret.Mask, !s.revealed && s.holds(path, v)
}

// show writes the value at path as HCL, without its secrets.
func (s *secrets) show(path value.Path, v any) string {
	if _, hidden := s.masked(path, v); hidden {
		return secret.Mask
	}
	return hcledit.Literal(value.Map(v, path, func(at value.Path, leaf any) any {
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
	if len(s.doubtful) >= shortestSecret {
		text = strings.ReplaceAll(text, s.doubtful, secret.Mask)
	}
	if text == err.Error() {
		return err
	}
	return &scrubbedError{text, err}
}
