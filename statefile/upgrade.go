package statefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
)

// UpgradeOptions supply what a legacy state does not record. The zero value is usable.
type UpgradeOptions struct {
	// Sources maps a provider's old name to its source, such as "github" to "integrations/github".
	// The default is hashicorp/NAME, and the default host is registry.terraform.io.
	Sources map[string]string
	// Provider, if set, is asked first for a resource's whole provider address. "" leaves it to Sources.
	Provider func(resource Addr, stored string) string
	// KeepFlat leaves attributes as a flatmap. Providers then run their oldest migrations, but those
	// built on the plugin framework refuse it. Otherwise they are expanded, with every value a string.
	KeepFlat bool
}

// UpgradeNote tells of one thing that an upgrade decided or dropped. It quotes no attribute values.
type UpgradeNote struct {
	// Subject is an address, or "" for the whole state.
	Subject string `json:"subject,omitempty"`
	Text    string `json:"text"`
}

// Upgrade converts a state of version 1 to 3, or one with the provider addresses of Terraform 0.12,
// to a current version 4 with the next serial. Any other state is returned as it is.
//
// It keeps every managed object, with its schema version, private data and dependencies, and the
// root module's outputs. The lineage stays, even if there is none. Data sources are dropped.
func Upgrade(state *State, opts UpgradeOptions) (*State, []UpgradeNote, error) {
	switch {
	case !state.legacy() && !slices.ContainsFunc(state.entries, hasLegacyProvider):
		return state, nil, nil
	case state.ambiguity != nil:
		return nil, nil, fmt.Errorf("the state cannot be upgraded until `tfsurgeon repair` has settled this: %w", state.ambiguity)
	case state.terraformVersion != "" && !versionText().MatchString(state.terraformVersion):
		return nil, nil, fmt.Errorf("the terraform_version, %q, is not a version, which Terraform refuses; correct it first, with `tfsurgeon repair`", state.terraformVersion)
	case state.serial == math.MaxUint64:
		return nil, nil, errors.New("the serial is the highest that a state can hold, and cannot be raised")
	}
	u := &upgrader{State: state, opts: opts, noted: map[UpgradeNote]bool{}, providers: map[string]string{}, graph: newDependencyGraph(state)}
	if err := u.checkSources(); err != nil {
		return nil, nil, err
	}
	resources, err := u.resources()
	if err != nil {
		return nil, nil, err
	}
	upgraded, err := Parse(append(jsonspan.Indented("  ").Format(u.document(resources)), '\n'))
	return upgraded, u.notes, err
}

var versionText = lazy.Regexp(`^v?\d+(\.\d+)*[-+~.0-9A-Za-z]*$`)

type upgrader struct {
	*State
	opts      UpgradeOptions
	graph     *dependencyGraph
	providers map[string]string // upgraded addresses, by the old one
	notes     []UpgradeNote
	noted     map[UpgradeNote]bool
}

func (u *upgrader) note(subject, text string) {
	if note := (UpgradeNote{subject, text}); !u.noted[note] {
		u.notes = append(u.notes, note)
		u.noted[note] = true
	}
}

func (u *upgrader) document(resources jsonspan.Value) jsonspan.Value {
	if u.lineage == "" {
		u.note("", "The state has no lineage, and gets none. Terraform accepts that, but cannot tell it from an unrelated state.")
	}
	members := []jsonspan.Member{
		{Key: "version", Value: jsonspan.Value("4")},
		{Key: "terraform_version", Value: jsonspan.Quote(cmp.Or(u.terraformVersion, "0.0.0"))},
		{Key: "serial", Value: fmt.Append(nil, u.serial+1)},
		{Key: "lineage", Value: jsonspan.Quote(u.lineage)},
		{Key: "outputs", Value: u.outputs()},
		{Key: "resources", Value: resources},
		{Key: "check_results", Value: jsonspan.Value("null")},
	}
	for _, name := range slices.Sorted(maps.Keys(u.fields)) {
		switch value := u.field(name); {
		case value.IsNull():
		case name == "remote" || name == "backend":
			u.note("", fmt.Sprintf("Dropped %q: the configuration now says where a state is kept.", name))
		case name == "check_results":
			members[6].Value = value
		case !slices.Contains(topOrder, name):
			members = append(members, jsonspan.Member{Key: name, Value: value})
		}
	}
	return jsonspan.NewObject(members...)
}

func (u *upgrader) resources() (jsonspan.Value, error) {
	var groups [][]*Object
	for rest := u.objects; len(rest) > 0; {
		addr := rest[0].ref.Addr.Resource()
		end := 1
		for end < len(rest) && rest[end].ref.Addr.Resource() == addr {
			end++
		}
		if addr.Mode == Data {
			u.note(addr.String(), "Dropped data sources, which the next plan reads again")
		} else {
			groups = append(groups, rest[:end])
		}
		rest = rest[end:]
	}
	slices.SortFunc(groups, func(a, b []*Object) int { return compareStored(&a[0].ref.Addr, &b[0].ref.Addr) })
	texts := make([]jsonspan.Value, len(groups))
	for i, objects := range groups {
		var err error
		if texts[i], err = u.resource(objects); err != nil {
			return nil, fmt.Errorf("%s: %w", objects[0].ref.Addr.Resource(), err)
		}
	}
	return jsonspan.NewArray(texts...), nil
}

func (u *upgrader) resource(objects []*Object) (jsonspan.Value, error) {
	addr := objects[0].ref.Addr.Resource()
	if hasDigitModule(addr.Module) {
		return nil, errors.New("no Terraform after 0.11 loads a module whose name starts with a digit; rename it first, with `tfsurgeon mv --verify=off`")
	}
	if startsWithDigit(addr.Name) {
		u.note(addr.String(), "No configuration can use a name that starts with a digit, so rename these with `tfsurgeon mv` before any apply")
	}
	if objects[0].ref.Addr.Key.IsZero() && !objects[len(objects)-1].ref.Addr.Key.IsZero() {
		u.note(addr.String(), "Stored both with and without an index, of which an apply would destroy one")
	}
	provider, err := u.provider(addr, objects)
	if err != nil {
		return nil, err
	}
	instances := make([]jsonspan.Value, len(objects))
	for i, o := range objects {
		if instances[i], err = u.instance(o); err != nil {
			return nil, err
		}
	}
	members := []jsonspan.Member{
		{Key: "module", Value: quoteUnlessEmpty(string(addr.Module))},
		{Key: "mode", Value: jsonspan.Quote(string(addr.Mode))},
		{Key: "type", Value: jsonspan.Quote(addr.Type)},
		{Key: "name", Value: jsonspan.Quote(addr.Name)},
		{Key: "provider", Value: quoteUnlessEmpty(provider)},
		{Key: "instances", Value: jsonspan.NewArray(instances...)},
	}
	if !u.legacy() {
		for name, value := range objects[0].entry.text.Members() {
			if !slices.Contains(resourceOrder, strings.ToLower(name)) {
				members = append(members, jsonspan.Member{Key: name, Value: value})
			}
		}
	}
	return jsonspan.NewObject(members...), nil
}

func startsWithDigit(name string) bool {
	first, _ := utf8.DecodeRuneInString(name)
	return unicode.IsDigit(first)
}

func hasDigitModule(module Module) bool {
	return slices.ContainsFunc(module.Steps(), func(step ModuleStep) bool { return startsWithDigit(step.Name) })
}
