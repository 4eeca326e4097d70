package setcheck

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// OldProvider is a warning if the state is behind at least half of those that compare with it, and otherwise a note.
var OldProvider = doctor.Register("old-provider", "A state uses an older provider than others of the set do.")

// measure is a number that rises with a provider's releases: the schema version of a type or, with none, the major version.
type measure struct{ provider, resourceType string }

type age struct {
	measure unique.Handle[measure]
	version uint64
}

// providerAges are one state's, in order.
type providerAges []age

func agesOf(sess *session.Session, m stateset.Member, state *statefile.State) (ages providerAges) {
	type use struct{ provider, resourceType string }
	oldest := map[use]uint64{}
	for _, o := range state.Objects() {
		key := use{o.Provider(), o.Addr().Type}
		version, seen := oldest[key]
		if o.Addr().Mode == statefile.Managed && (!seen || o.SchemaVersion() < version) {
			oldest[key] = o.SchemaVersion()
		}
	}
	versions := map[measure]uint64{}
	sources := map[string]string{}
	for key, version := range oldest {
		address, err := provideraddr.Parse(key.provider)
		if err != nil || address.IsLegacy() {
			continue // The state's own examination reports it.
		}
		// Both public registries have the same releases.
		name := address.Namespace + "/" + address.Name
		sources[name] = address.Source()
		if known, seen := versions[measure{name, key.resourceType}]; !seen || version < known {
			versions[measure{name, key.resourceType}] = version
		}
	}
	for name, source := range sources {
		if major, isKnown := installedMajor(sess, m, source); isKnown {
			versions[measure{provider: name}] = major
		}
	}
	inOrder := slices.SortedFunc(maps.Keys(versions), func(a, b measure) int {
		return cmp.Or(strings.Compare(a.provider, b.provider), strings.Compare(a.resourceType, b.resourceType))
	})
	for _, key := range inOrder {
		ages = append(ages, age{unique.Make(key), versions[key]})
	}
	return ages
}

// installedMajor asks the root module, since a state does not record its providers' versions.
func installedMajor(sess *session.Session, m stateset.Member, source string) (major uint64, isKnown bool) {
	if m.Target.RootDir == "" {
		return 0, false
	}
	provider, _ := tfrun.InstalledProvider(sess.Root(m.Target), source)
	text, _, _ := strings.Cut(provider.Version, ".")
	major, err := strconv.ParseUint(text, 10, 64)
	return major, err == nil
}

// spread is how a measure varies over the set.
type spread struct {
	// states counts them by version.
	states map[uint64]int
	newest uint64
	leader *summary
}

// compare counts the states that are ahead of a version, and the rest.
func (s *spread) compare(version uint64) (ahead, rest int) {
	for other, count := range s.states {
		if other > version {
			ahead += count
		} else {
			rest += count
		}
	}
	return ahead, rest
}

type spreads map[unique.Handle[measure]]*spread

func (c Checker) reportOldProviders(states []*summary) error {
	all := spreads{}
	for _, s := range states {
		for _, a := range s.providers {
			if all[a.measure] == nil {
				all[a.measure] = &spread{states: map[uint64]int{}}
			}
			known := all[a.measure]
			known.states[a.version]++
			if a.version > known.newest {
				known.newest = a.version
				known.leader = s
			}
		}
	}
	for _, s := range states {
		if err := c.report(s.Member, all.behind(s)...); err != nil {
			return err
		}
	}
	return nil
}

// behind gives at most one finding for each provider of a state: its first sign of age, or its first that is a warning.
func (all spreads) behind(s *summary) (findings []Finding) {
	for _, a := range s.providers {
		known := all[a.measure]
		ahead, rest := known.compare(a.version)
		if ahead == 0 {
			continue
		}
		finding := oldProvider(s, a, known, ahead)
		if ahead >= rest {
			finding.Severity = doctor.Warning
		}
		switch last := len(findings) - 1; {
		case last < 0 || findings[last].Address != finding.Address:
			findings = append(findings, finding)
		case findings[last].Severity == doctor.Note && finding.Severity == doctor.Warning:
			findings[last] = finding
		}
	}
	return findings
}

func oldProvider(s *summary, a age, known *spread, ahead int) Finding {
	what := a.measure.Value()
	sign := fmt.Sprintf("Its root module has version %d of this provider", a.version)
	list := s.command("list")
	if what.resourceType != "" {
		sign = fmt.Sprintf("It stores %s with schema version %d", what.resourceType, a.version)
		list = s.command("list", "--type", what.resourceType)
	}
	return Finding{OtherState: known.leader.Name(), Finding: doctor.Finding{
		Code: OldProvider, Severity: doctor.Note, Address: what.provider,
		Explanation: fmt.Sprintf("%s, and so is behind %s. %s has %d.", sign, termtext.Count(ahead, "other state"), known.leader.Name(), known.newest),
		Cure:        "Raise the provider's version in its root module, and run `init -upgrade` and `apply -refresh-only` there. To see what that affects: " + list,
	}}
}
