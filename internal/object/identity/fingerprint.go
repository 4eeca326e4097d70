package identity

import (
	"cmp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/digest"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Scope tells namesakes apart. It is small, and holds no value of the object.
type Scope struct{ fields digest.Fields }

// The fields of a Scope that are not Qualifiers.
const (
	providerField = "(provider)"
	// globalIDField marks an ID that no other object has, and serverField one that any other server may have too.
	globalIDField = "(global ID)"
	serverField   = "(server)"
	accountField  = "(account)"
	// constantField marks an ID that every account has.
	constantField = "(constant ID)"
)

// Fingerprints are the Key and the Scope of each object of a state, in its order.
type Fingerprints struct {
	Keys   []digest.Sum
	scopes digest.Table
}

// FingerprintsOf keeps nothing of the state itself.
func FingerprintsOf(state *statefile.State) Fingerprints {
	surroundings := Survey(state)
	keys := make([]digest.Sum, len(state.Objects()))
	scopes := make([]digest.Fields, len(keys))
	for i, o := range state.Objects() {
		keys[i] = Key(o)
		if keys[i] != 0 {
			scopes[i] = surroundings.ScopeOf(o).fields
		}
	}
	return Fingerprints{keys, digest.NewTable(scopes)}
}

// Scope returns that of the object at position i.
func (f Fingerprints) Scope(i int) Scope { return Scope{f.scopes.Row(i)} }

// Surroundings are the account and the region of each provider configuration of a state, as its ARNs show them.
// They place the objects that do not say where they are, such as a role's inline policy.
type Surroundings struct{ accounts, regions map[string]string }

// several stands for a place on which the ARNs disagree.
const several = "*"

// Survey finds a state's Surroundings.
func Survey(state *statefile.State) Surroundings {
	s := Surroundings{accounts: map[string]string{}, regions: map[string]string{}}
	note := func(places map[string]string, provider, place string) {
		switch known := places[provider]; {
		case place == "", place == known:
		case known == "":
			places[provider] = place
		default:
			places[provider] = several
		}
	}
	for _, o := range state.Objects() {
		// Any other data source may read what another account owns.
		if addr := o.Addr(); addr.Mode != statefile.Managed && addr.Type != "aws_caller_identity" {
			continue
		}
		if parts := strings.SplitN(Text(o, "arn"), ":", 6); len(parts) == 6 {
			note(s.regions, o.Provider(), parts[3])
			note(s.accounts, o.Provider(), parts[4])
		}
	}
	return s
}

// ScopeOf takes an object of the state that was surveyed.
func (s Surroundings) ScopeOf(o *statefile.Object) Scope {
	fields := keyQualifiers(o)
	fields[providerField] = Provider(o)
	if HasGlobalID(o) {
		fields[globalIDField] = "yes"
		return Scope{digest.OfFields(fields)}
	}
	resourceType := o.Addr().Type
	if typefacts.IsPerServer(resourceType) || Generated(o) {
		fields[serverField] = "unknown"
	}
	if typefacts.Of(resourceType).ConstantID {
		fields[constantField] = "yes"
	}
	if account := s.accounts[o.Provider()]; account != several {
		fields[accountField] = account
	}
	if region := s.regions[o.Provider()]; region != several && !typefacts.SpansRegions(resourceType) {
		fields["region"] = cmp.Or(fields["region"], region)
	}
	return Scope{digest.OfFields(fields)}
}
