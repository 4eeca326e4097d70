package importid

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/providercall"
)

// patience is how long one ID may take. Some importers wait a while for an object that is missing.
const patience = time.Minute

// Finder tries IDs on one configuration of a provider. It is safe for concurrent use.
type Finder struct {
	provider *providercall.Provider
	// learnt has, by type, the format by which the provider has found an object.
	learnt sync.Map
}

// NewFinder returns a Finder that has learnt nothing.
func NewFinder(provider *providercall.Provider) *Finder { return &Finder{provider: provider} }

// Result is what a search gave.
type Result struct {
	// Object has no Attributes if nothing was found.
	Object providercall.Object
	// Candidate is what found it, or the likeliest that did not. Its ID is "" if only the identity imports the object.
	Candidate
	// By names the values that were looked for.
	By string
	// Absent means that the right ID was tried, and that no object has it.
	Absent bool
	// Err is what the provider said, if it did not just find nothing. It may quote secrets.
	Err error
}

// Found reports whether there is an object.
func (r Result) Found() bool { return r.Object.Attributes != nil }

// Search looks for the one object that the subject's values name.
func (f *Finder) Search(ctx context.Context, s Subject) Result {
	if candidate, isKnown := s.Known(); isKnown {
		return f.tryRight(ctx, s, candidate)
	}
	if identity := f.identityOf(s); identity != nil {
		return f.byIdentity(ctx, s, identity)
	}
	if candidates := s.fill(f.learntOf(s.Type)); len(candidates) > 0 {
		return f.tryRight(ctx, s, candidates[0])
	}
	return f.guess(ctx, s, s.guesses(), s.IsNamedBy)
}

func (f *Finder) learntOf(resourceType string) []known.Template {
	stored, _ := f.learnt.Load(resourceType)
	formats, _ := stored.([]known.Template)
	return formats
}

// tryRight tries an ID whose format is not in doubt.
func (f *Finder) tryRight(ctx context.Context, s Subject, candidate Candidate) Result {
	result := f.try(ctx, s, candidate)
	if result.Found() && !s.agrees(result.Object, candidate.Format.Paths(), true) {
		result.Object = providercall.Object{}
		return result
	}
	if facts := known.Of(s.Type); result.Found() && facts.Is != nil {
		if general, err := f.provider.Find(ctx, facts.ListedAs, candidate.ID); err != nil || !facts.Is.Hold(general.Attributes) {
			return Result{Candidate: candidate, By: result.By, Err: cmp.Or(err, errors.New("what is there is of another kind"))}
		}
	}
	result.Absent = !result.Found() && result.Err == nil
	return result
}

func (f *Finder) try(ctx context.Context, s Subject, candidate Candidate) Result {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	object, err := f.provider.Find(ctx, s.Type, InRegion(s.Type, candidate.ID, s.Region))
	if err != nil && errtext.NoImporter(err.Error()) && len(known.Of(s.Type).IDs) > 0 { // A guessed ID would be stored unchecked.
		object, err = f.readSkeleton(ctx, s, candidate.ID)
	}
	return resultOf(object, err, candidate)
}

func resultOf(object providercall.Object, err error, candidate Candidate) Result {
	result := Result{Candidate: candidate, By: candidate.Arguments()}
	switch {
	case err == nil:
		result.Object = object
	case !IsAbsent(err):
		result.Err = err
	}
	return result
}

// IsAbsent reports that a provider looked for an object, and found none.
func IsAbsent(err error) bool {
	return errors.Is(err, providercall.ErrAbsent) || errtext.ObjectAbsent(err.Error()) || errtext.NothingThere(err.Error())
}

// guess tries candidates until one gives an object that fits. Those of a format that the provider reveals take the place of the rest.
func (f *Finder) guess(ctx context.Context, s Subject, candidates []Candidate, fits func(Result) bool) (first Result) {
	var tried []string
	for revealed := false; len(candidates) > 0 && ctx.Err() == nil; {
		candidate := candidates[0]
		candidates = candidates[1:]
		if slices.Contains(tried, candidate.ID) {
			continue
		}
		tried = append(tried, candidate.ID)
		result := f.try(ctx, s, candidate)
		if result.Found() && fits(result) {
			f.learnt.Store(s.Type, []known.Template{candidate.Format})
			return result
		}
		result.Object = providercall.Object{}
		if first.ID == "" || (revealed && result.Err == nil) {
			first = result
		}
		if result.Err != nil && errtext.NoImporter(result.Err.Error()) {
			break
		}
		if result.Err == nil || revealed {
			continue
		}
		if better := s.fill(s.revealed(strings.Replace(result.Err.Error(), "("+candidate.ID+")", "", 1))); len(better) > 0 {
			candidates = slices.Concat(better, slices.DeleteFunc(candidates, func(c Candidate) bool { return c.Format != "{arn_path}" }))
			revealed = true
		}
	}
	return first
}

// IsNamedBy reports whether the object that a candidate gave is the subject. It holds a guess to more than its own values,
// since an importer may take any ID, or give any child for a parent's.
func (s Subject) IsNamedBy(result Result) bool {
	if slices.Contains(known.Of(s.Type).IDs, result.Format) {
		return result.Found() && s.agrees(result.Object, result.Format.Paths(), true)
	}
	names := slices.DeleteFunc(s.identifying(), func(name string) bool { return s.likelihood(name) < asParent })
	return s.agrees(result.Object, result.Format.Paths(), false) && s.agrees(result.Object, names, true)
}

// agrees reports whether an object has the subject's values at the paths.
func (s Subject) agrees(object providercall.Object, paths []string, mayLack bool) bool {
	plainly := func(document []byte, path string) string {
		return strings.ToLower(strings.Trim(jsonspan.Value(document).Query(path).Text(), "/."))
	}
	return !slices.ContainsFunc(paths, func(path string) bool {
		wanted := plainly(s.Values, path)
		actual := plainly(object.Attributes, path)
		isList := strings.HasPrefix(wanted, "[") // Its items may come back in another spelling.
		return wanted != "" && !isList && actual != wanted && (actual != "" || !mayLack)
	})
}

// identityOf is nil unless the subject has all that its type's resource identity requires.
func (f *Finder) identityOf(s Subject) providercall.Arguments {
	schema := f.provider.Identity(s.Type)
	if schema == nil {
		return nil
	}
	identity := providercall.Arguments{}
	for name, attribute := range schema.Attributes {
		value := jsonspan.Value(s.Values).Query(name)
		switch {
		case value.Text() != "" && !s.Sensitive[name]:
			identity[name] = attr.Decoded([]byte(value))
		case attribute.RequiredForImport:
			return nil
		}
	}
	return identity
}

func (f *Finder) byIdentity(ctx context.Context, s Subject, identity providercall.Arguments) Result {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	object, err := f.provider.FindByIdentity(ctx, s.Type, identity)
	result := resultOf(object, err, Candidate{})
	result.By = "identity"
	result.Absent = !result.Found() && result.Err == nil
	if result.Found() {
		result.ID = f.IDOf(ctx, object, s.Region)
	}
	return result
}

// IDOf returns an ID that imports an object which is known by its identity, or "". It reads only the first object of a type.
func (f *Finder) IDOf(ctx context.Context, object providercall.Object, region string) string {
	s := Subject{Type: object.Type, Schema: f.provider.Resource(object.Type).Block, Values: object.Attributes, Region: region}
	if _, steps := SplitARN(jsonspan.Value(s.Values).Query("arn").Str()); len(steps) > 2 {
		arnPath := jsonspan.Quote(strings.Join(steps[1:], "/"))
		s.Values = []byte(jsonspan.Style{}.SetKey(jsonspan.Value(s.Values), "arn_path", arnPath))
	}
	if candidates := s.fill(slices.Concat(known.Of(s.Type).IDs, f.learntOf(s.Type))); len(candidates) > 0 {
		return candidates[0].ID
	}
	isSame := func(result Result) bool {
		return attr.Equal(attr.Decoded(result.Object.Identity), attr.Decoded(object.Identity))
	}
	result := f.guess(ctx, s, slices.Concat(s.fill([]known.Template{"{id}", "{arn}", "{arn_path}"}), s.guesses()), isSame)
	if !result.Found() {
		return ""
	}
	return result.ID
}
