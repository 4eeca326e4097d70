package planmatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
)

// found is an Object, and the form in which a state's claim on it is looked up.
type found struct {
	*Object
	listed cloudlist.Object
	// print is the Object's fingerprint.
	print string
}

// list finds the objects of the kinds that it has not been asked for yet. One listing serves all the creates
// that leave their place to a provider block, and each other place takes its own.
func (s *search) list(ctx context.Context) error {
	var places []Kind
	wanted := map[Kind]cloudlist.Options{}
	for _, p := range s.creates {
		kind := p.Kind
		if kind.Scope == "" {
			kind.Provider = ""
		}
		if !p.listable || s.listed[kind] {
			continue
		}
		place := Kind{Provider: kind.Provider, Scope: kind.Scope}
		if wanted[place].Types == nil {
			places = append(places, place)
		}
		s.listed[kind] = true
		wanted[place] = cloudlist.Options{
			Types: append(wanted[place].Types, p.Type), State: s.candidate.Text(), Managed: s.own, Provider: kind.Provider, Within: p.within,
			Inferred: true,
		}
	}
	for _, place := range places {
		if err := s.listScope(ctx, place.Scope, wanted[place]); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) listScope(ctx context.Context, scope string, opts cloudlist.Options) error {
	listing, err := cloudlist.List(ctx, s.runner, opts)
	if errors.Is(err, errors.ErrUnsupported) {
		for _, name := range opts.Types {
			s.gaps[Kind{Type: name, Scope: scope}] = s.binary.String() + " cannot list objects"
		}
		return nil
	} else if err != nil {
		return fmt.Errorf("listing the objects that exist: %w", err)
	}
	for _, gap := range listing.Unlisted {
		reason := "its type could not be listed: " + strings.TrimSuffix(gap.Reason, ".")
		s.failed[Kind{gap.Type, gap.Provider, scope}] = gap.Failed
		s.gaps[Kind{gap.Type, gap.Provider, scope}] = reason
		if !slices.Contains(listing.Listed, gap.Type) {
			s.gaps[Kind{Type: gap.Type, Scope: scope}] = reason
		}
	}
	for _, listed := range listing.Objects {
		o := &Object{Kind: Kind{listed.Type, listed.Provider, scope}, ID: listed.ID}
		if len(listed.Identity) > 0 {
			o.Identity, _ = json.Marshal(listed.Identity) // It was JSON a moment ago.
		}
		if listed.Values != nil {
			if err := decode(listed.Values, &o.Values); err != nil {
				return fmt.Errorf("reading a listed %s: %w", listed.Type, err)
			}
		}
		o.Key = keyOf(o)
		s.objects = append(s.objects, found{o, listed, o.fingerprint()})
		s.providers[o.Provider] = true
		s.labels[o] = listed.DisplayName
	}
	s.exclude()
	return nil
}

// keyOf returns the attributes that make up o's identity, or nil if some part of it is no attribute.
func keyOf(o *Object) (names []string) {
	var identity Values
	_ = decode(o.Identity, &identity) // Without one there is no key.
	singles := false
	for _, name := range sortedKeys(identity) {
		text := spell(identity[name])
		isScope := slices.Contains(places, name)
		switch {
		case text == "":
		case text == spell(o.Values[name]):
			names = append(names, name)
			singles = singles || !isScope
		case !isScope:
			return nil
		}
	}
	if !singles {
		return nil
	}
	return names
}

// addProbed adds an object that an import gave. It takes the place of the same one from a listing.
func (s *search) addProbed(o *Object, identity map[string]json.RawMessage) {
	id, _ := o.Values["id"].(string)
	values, _ := json.Marshal(o.Values) // It was JSON a moment ago.
	probed := found{o, cloudlist.Object{Type: o.Type, Provider: o.Provider, ID: cmp.Or(id, o.ID), Identity: identity, Values: values}, o.fingerprint()}
	i := slices.IndexFunc(s.objects, func(other found) bool {
		return other.Kind == o.Kind && other.print == probed.print
	})
	if i < 0 {
		i = len(s.objects)
		s.objects = append(s.objects, probed)
	}
	probed.listed.CloudOwned = s.objects[i].listed.CloudOwned
	s.objects[i], o.Excluded = probed, s.exclusion(probed)
}

func (s *search) exclude() {
	for _, f := range s.objects {
		f.Excluded = s.exclusion(f)
	}
}

func (s *search) exclusion(f found) string {
	if claim, ok := s.Others.Find(f.listed); ok {
		return fmt.Sprintf("%s manages it as %s", claim.Location, claim.Object.Addr())
	}
	if claim, ok := s.own.Find(f.listed); ok {
		return "this state has it as " + claim.Object.Addr().String()
	}
	if address := s.taken[f.print]; address != "" {
		return "it is the match of " + address
	}
	if f.listed.CloudOwned != "" {
		return "the cloud owns it: " + f.listed.CloudOwned
	}
	return s.Interrupted.predates(f.Object)
}

// unlisted says why p's object may be missing from the listing, or is "".
func (s *search) unlisted(p *planned) string {
	ofType := s.gaps[Kind{Type: p.Type, Scope: p.Scope}]
	switch {
	case !p.listable:
		return cmp.Or(ofType, "objects can be listed only through a provider block of the root module")
	case p.unplaced != "":
		return "its " + p.unplaced + " is not known yet"
	}
	return cmp.Or(s.gaps[p.Kind], ofType)
}

// mayBeListedElsewhere allows for a global object, which a listing gives under only one of the provider blocks that see it.
func (s *search) mayBeListedElsewhere(p *planned, outcome Outcome) bool {
	name, _, _ := strings.Cut(p.Provider, ".")
	return outcome.Cause == Absent && slices.ContainsFunc(sortedKeys(s.providers), func(other string) bool {
		return other != p.Provider && (other == name || strings.HasPrefix(other, name+"."))
	})
}
