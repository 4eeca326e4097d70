package planmatch

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// found is an Object, and the form in which a state's claim on it is looked up.
type found struct {
	*Object
	listed cloudlist.Object
	// print is the Object's fingerprint.
	print string
}

// seen is an object as one provider configuration gives it.
type seen struct {
	Kind
	print string
}

// list finds the objects of the kinds that it has not been asked for yet. One listing serves all the creates
// that leave their place to a provider block, and each other place takes its own.
func (s *search) list(ctx context.Context) error {
	return s.listWhere(ctx, s.listed, true, func(p *planned) bool { return s.seeks(p.Address) && (!p.stateOnly || s.Interrupted != nil) })
}

// listByRoutes searches in other ways for the creates that neither a list nor an ID has settled.
func (s *search) listByRoutes(ctx context.Context) error {
	return s.listWhere(ctx, s.routed, false, func(p *planned) bool {
		isOpen := p.ID == "" && !s.isAbsent(p) && !p.stateOnly && s.paired[p.Address] == nil && s.seeks(p.Address)
		return isOpen && s.Interrupted == nil && s.unlisted(p) != "" && !s.failed[p.Kind]
	})
}

func (s *search) listWhere(ctx context.Context, asked map[Kind]bool, listsOnly bool, wants func(*planned) bool) error {
	var places []Kind
	wanted := map[Kind]cloudlist.Options{}
	for _, p := range s.creates {
		kind := p.Kind
		if kind.Scope == "" {
			kind.Provider = ""
		}
		if !p.listable || asked[kind] || !wants(p) {
			continue
		}
		place := Kind{Provider: kind.Provider, Scope: kind.Scope}
		if wanted[place].Types == nil {
			places = append(places, place)
		}
		asked[kind] = true
		wanted[place] = cloudlist.Options{
			Types: append(wanted[place].Types, p.Type), State: tfrun.StateToPlan(s.candidate), Managed: s.own, Provider: kind.Provider, Within: p.within,
			Inferred: true, ListsOnly: listsOnly,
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
	// An earlier listing may have had no way to a type that this one has searched.
	searched := slices.Concat(listing.Listed, listing.Partly)
	maps.DeleteFunc(s.gaps, func(k Kind, _ string) bool { return k.Scope == scope && slices.Contains(searched, k.Type) })
	for _, name := range listing.Partly {
		s.gaps[Kind{Type: name, Scope: scope}] = "only some objects of its type can be listed"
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
		if s.prints[seen{o.Kind, o.fingerprint()}] > 0 {
			continue
		}
		s.prints[seen{o.Kind, o.fingerprint()}] = len(s.objects) + 1
		s.objects = append(s.objects, found{o, listed, o.fingerprint()})
		s.providers[o.Provider] = true
		s.labels[o] = listed.DisplayName
	}
	s.exclude()
	return nil
}

// keyOf returns the attributes that make up o's identity, or nil if some part of it is no attribute.
func keyOf(o *Object) (names []string) {
	if unique := known.Of(o.Type).Unique; unique != nil {
		return unique
	}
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
func (s *search) addProbed(o *Object) {
	var identity map[string]json.RawMessage
	_ = json.Unmarshal(o.Identity, &identity) // It may have none.
	id, _ := o.Values["id"].(string)
	values, _ := json.Marshal(o.Values) // It was JSON a moment ago.
	probed := found{o, cloudlist.Object{Type: o.Type, Provider: o.Provider, ID: cmp.Or(id, o.ID), Identity: identity, Values: values}, o.fingerprint()}
	i := s.prints[seen{o.Kind, probed.print}] - 1
	if i < 0 {
		i = len(s.objects)
		s.objects = append(s.objects, probed)
		s.prints[seen{o.Kind, probed.print}] = i + 1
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
		return fmt.Sprintf("%s manages it as %s", claim.Location, claim.Address)
	}
	if claim, ok := s.own.Find(f.listed); ok {
		return "this state has it as " + claim.Address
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
