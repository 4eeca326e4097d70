package cloudlist

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// DefaultTimeout is Options.Timeout's default.
const DefaultTimeout = 2 * time.Minute

// maxDepth is how many generations of parent-scoped lists are walked.
const maxDepth = 5

// Options say what to list.
type Options struct {
	// Types are resource types, with * as a wildcard. None means all.
	Types []string
	// State is the root module's own state, which provider blocks may refer to. It may be nil.
	State []byte
	// Managed supplies parents that cannot be listed themselves. It may be nil.
	Managed *Managed
	// Timeout is how long a run may stay silent before its open lists are given up.
	Timeout time.Duration
	// Provider, unless it is "", is the only provider configuration to ask.
	Provider string
	// Within holds arguments, such as a region, for every list that takes them.
	Within map[string]string
	// Inferred means that Types come from a plan, so the user did not ask for a type that has no list.
	Inferred bool
}

// names reports whether the user gave this very text.
func (o Options) names(text string) bool { return !o.Inferred && slices.Contains(o.Types, text) }

func (o Options) wants(resourceType string) bool {
	return len(o.Types) == 0 || slices.ContainsFunc(o.Types, func(p string) bool { return selector.Text(p, resourceType) })
}

// Unlisted is a type whose listing failed or is incomplete.
type Unlisted struct {
	Type     string `json:"type"`
	Provider string `json:"provider,omitempty"`
	Reason   string `json:"reason"`
	// Failed is false of a type that no list can reach, and that the user did not name.
	Failed bool `json:"failed"`
}

// Listing is what was found. Objects has no duplicates, and includes those that
// are managed or cloud-owned.
type Listing struct {
	Objects  []Object
	Unlisted []Unlisted
	// Listed are the wanted types that some provider configuration listed without an error.
	Listed []string
	// Unsupported are the provider configurations that can list nothing.
	Unsupported []string
	// Types are the wanted resource types of the root module's providers, whether they can be listed or not.
	Types []string
}

// Complete returns the Listed types that failed under no other provider configuration.
func (l *Listing) Complete() []string {
	return slices.DeleteFunc(append([]string{}, l.Listed...), func(name string) bool {
		return slices.ContainsFunc(l.Unlisted, func(gap Unlisted) bool { return gap.Type == name })
	})
}

// Unsearched counts the Types that were not listed in full.
func (l *Listing) Unsearched() int {
	complete := l.Complete()
	count := 0
	for _, name := range l.Types {
		if !slices.Contains(complete, name) {
			count++
		}
	}
	return count
}

// kind is a resource type under one provider configuration.
type kind struct{ provider, name string }

type walk struct {
	Options
	query    func(lists []byte) (*tfrun.QueryResult, error)
	schemas  map[kind]*tfjson.Schema
	objects  map[kind][]Object
	failures map[kind]string
	// skipped holds the failures that are no fault: no list can reach them.
	skipped  map[kind]bool
	asked    map[string]bool
	answered bool // some list has started, so the configuration itself is sound
	runs     int
}

// List lists the objects of the wanted types. A type that cannot be listed goes
// in Unlisted. OpenTofu and Terraform before 1.14 give errors.ErrUnsupported.
func List(ctx context.Context, runner *tfrun.Runner, opts Options) (*Listing, error) {
	if err := runner.CanQuery(ctx); err != nil {
		return nil, err
	}
	dir, err := runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(dir, false)
	if err != nil {
		return nil, err
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	w := newWalk(opts, func(lists []byte) (*tfrun.QueryResult, error) {
		return runner.Query(ctx, opts.State, lists, opts.Timeout)
	})
	var unsupported, types []string
	for _, ref := range config.Root.ProviderRefs() {
		if opts.Provider != "" && opts.Provider != ref.String() {
			continue
		}
		provider, err := config.Root.Provider(ref)
		if err != nil {
			return nil, err
		}
		schemas, err := runner.ListSchemas(ctx, provider.Source)
		if err != nil {
			return nil, err
		}
		all, err := runner.ResourceTypes(ctx, provider.Source)
		if err != nil {
			return nil, err
		}
		types = append(types, slices.DeleteFunc(all, func(name string) bool { return !opts.wants(name) })...)
		if len(schemas) == 0 {
			unsupported = append(unsupported, ref.String())
		}
		for name, schema := range schemas {
			w.schemas[kind{ref.String(), name}] = schema
		}
	}
	if err := w.walk(); err != nil {
		return nil, err
	}
	listing := w.listing()
	listing.Unsupported = unsupported
	slices.Sort(types)
	listing.Types = slices.Compact(types)
	return listing, nil
}

func newWalk(opts Options, query func([]byte) (*tfrun.QueryResult, error)) *walk {
	return &walk{
		Options: opts, query: query,
		schemas: map[kind]*tfjson.Schema{}, objects: map[kind][]Object{}, failures: map[kind]string{}, skipped: map[kind]bool{}, asked: map[string]bool{},
	}
}

// walk asks for every list whose arguments are known, a generation at a time.
func (w *walk) walk() error {
	needed := w.needed()
	for range maxDepth {
		var lists []list
		for _, k := range needed {
			lists = append(lists, w.newLists(k)...)
		}
		if err := w.run(lists); err != nil {
			return err
		}
	}
	for _, k := range needed {
		if len(w.newLists(k)) > 0 {
			w.fail(k, "its parents are nested too deeply")
		}
	}
	for range maxDepth { // a gap passes down a generation each time
		for _, k := range needed {
			w.noteParentGap(k)
		}
	}
	return nil
}

// needed returns the wanted kinds, their parents, and what tells a default of theirs from the rest.
func (w *walk) needed() (kinds []kind) {
	for _, k := range w.kinds() {
		switch {
		case !w.wants(k.name):
		case slices.Contains(contents, k.name) && !slices.Contains(w.Types, k.name):
			w.skip(k, "it is data, and is listed only when --type names it in full")
		default:
			kinds = append(kinds, k)
		}
	}
	for i := 0; i < len(kinds); i++ {
		for _, name := range slices.Concat(slices.Collect(maps.Values(w.parents(kinds[i]))), witnesses[kinds[i].name]) {
			if k := (kind{kinds[i].provider, name}); w.schemas[k] != nil && !slices.Contains(kinds, k) {
				kinds = append(kinds, k)
			}
		}
	}
	return kinds
}

// kinds puts a default configuration before its aliases, so that it is the one to list a global object.
func (w *walk) kinds() []kind {
	return slices.SortedFunc(maps.Keys(w.schemas), func(a, b kind) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.provider, b.provider))
	})
}

func (w *walk) fail(k kind, reason string) {
	if reason != "" && w.failures[k] == "" {
		w.failures[k] = reason
	}
}

// skip records a kind that no list can reach.
func (w *walk) skip(k kind, reason string) {
	if w.failures[k] == "" {
		w.failures[k] = reason
		w.skipped[k] = true
	}
}

func (w *walk) listing() *Listing {
	w.doubtEmptyLists()
	listing := &Listing{}
	owners := w.owners()
	seen := map[string]bool{}
	kinds := w.kinds()
	for _, k := range kinds {
		if !w.wants(k.name) {
			continue
		}
		if reason := w.failures[k]; reason != "" {
			failed := !w.skipped[k] || w.names(k.name)
			listing.Unlisted = append(listing.Unlisted, Unlisted{k.name, k.provider, reason, failed})
		} else if !slices.Contains(listing.Listed, k.name) {
			listing.Listed = append(listing.Listed, k.name)
		}
		objects := w.objects[k]
		slices.SortStableFunc(objects, func(a, b Object) int { return strings.Compare(a.DisplayName, b.DisplayName) })
		for _, o := range objects {
			if key := o.key(); !seen[key] {
				seen[key] = true
				o.CloudOwned = owners.reason(o)
				listing.Objects = append(listing.Objects, o)
			}
		}
	}
	for _, pattern := range w.Types {
		if !slices.ContainsFunc(kinds, func(k kind) bool { return selector.Text(pattern, k.name) }) {
			listing.Unlisted = append(listing.Unlisted, Unlisted{pattern, tfconfig.DefaultProvider(pattern).Name, "no provider of this root module can list it", w.names(pattern)})
		}
	}
	return listing
}
