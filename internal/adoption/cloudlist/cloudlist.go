package cloudlist

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/selector"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
)

// DefaultTimeout is Options.Timeout's default.
const DefaultTimeout = 2 * time.Minute

// maxDepth is how many generations of parent-scoped lists are walked.
const maxDepth = 6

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
	// CloudOwned also searches where everything belongs to the cloud, as in a cluster's own namespaces.
	CloudOwned bool
	// ListsOnly leaves out the routes, which show less surely that an object is absent.
	ListsOnly bool
	// AskStacks finds out which objects a CloudFormation stack owns.
	AskStacks bool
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
	// Partly are the types of which some provider configuration can find only some objects.
	Partly []string
	// WhyPartly says of each of those how it was searched.
	WhyPartly map[string]string
	// Unsupported are the provider configurations that can list nothing.
	Unsupported []string
	// NoCalls are those that were searched through the provider alone.
	NoCalls []NoCalls
	// NoStacks are those whose CloudFormation stacks could not all be read.
	NoStacks []NoCalls
	// StackRegions are the only regions whose stacks were read, if a global object is offered. A stack anywhere may own that.
	StackRegions []string
	// Types are the wanted resource types of the root module's providers, whether they can be listed or not.
	Types []string
}

// Complete returns the Listed types that were listed in full under every other provider configuration too.
func (l *Listing) Complete() []string {
	return slices.DeleteFunc(append([]string{}, l.Listed...), func(name string) bool {
		hasFailed := slices.ContainsFunc(l.Unlisted, func(gap Unlisted) bool { return gap.Type == name })
		return hasFailed || slices.Contains(l.Partly, name)
	})
}

// Unsearched returns the Types that were not listed in full.
func (l *Listing) Unsearched() []string {
	complete := l.Complete()
	return slices.DeleteFunc(slices.Clone(l.Types), func(name string) bool {
		return slices.Contains(complete, listedAs(name))
	})
}

// kind is a resource type under one provider configuration.
type kind struct{ provider, name string }

type walk struct {
	Options
	ctx context.Context
	// direct has the provider configurations that can be called. query runs the lists of the others.
	direct map[string]*connection
	query  func(lists []byte) (*tfrun.QueryResult, error)
	// takesIdentities is false for a tool that imports only by ID.
	takesIdentities bool
	progress        func(tfrun.Event)

	schemas map[kind]*tfjson.Schema // of the lists
	routes  map[kind][]known.Route
	// spare has the other routes of each kind whose routes are calls to AWS.
	spare    map[kind][]known.Route
	asked    map[string]bool
	answered bool // some query has started, so the configuration itself is sound
	runs     int
	// scanned counts the objects of each kind that have been searched for ARNs.
	scanned map[kind]int
	// otherFailures are those of whole providers, and of the tagging API.
	otherFailures []Unlisted

	// mu guards the rest while direct calls are being made.
	mu       sync.Mutex
	objects  map[kind][]Object
	failures map[kind]string
	// skipped holds the failures that are no fault: no list can reach them.
	skipped map[kind]bool
	// partly holds the kinds that can be searched, but not in full.
	partly map[kind]bool
	count  int
}

// List lists the objects of the wanted types. A type that cannot be listed goes in Unlisted.
// It gives errors.ErrUnsupported where the providers cannot be called and the tool has no query command.
func List(ctx context.Context, runner *tfrun.Runner, opts Options) (*Listing, error) {
	binary, err := runner.Binary(ctx)
	if err != nil {
		return nil, err
	}
	dir, err := runner.ConfigDir(ctx)
	if err != nil {
		return nil, err
	}
	config, err := tfconfig.Load(dir, binary.OpenTofu)
	if err != nil {
		return nil, err
	}
	opts.Timeout = cmp.Or(opts.Timeout, DefaultTimeout)
	w := newWalk(ctx, opts, func(lists []byte) (*tfrun.QueryResult, error) {
		return runner.Query(ctx, opts.State, lists, opts.Timeout)
	})
	w.takesIdentities = binary.ImportsByIdentity()
	w.progress = runner.Progress
	defer w.progress(tfrun.Event{Phase: tfrun.PhaseDone})

	var unsupported, types []string
	var unreached error
	for _, ref := range config.Root.ProviderRefs() {
		if opts.Provider != "" && opts.Provider != ref.String() {
			continue
		}
		provider, err := config.Root.Provider(ref)
		if err != nil {
			return nil, err
		}
		all, err := runner.ResourceTypes(ctx, provider.Source)
		if err != nil {
			return nil, err
		}
		wanted := slices.DeleteFunc(slices.Clone(all), func(name string) bool { return !opts.wants(name) })
		types = append(types, wanted...)
		if len(wanted) == 0 && len(all) > 0 {
			continue
		}
		if err := w.addProvider(runner, ref.String(), provider.Source); err != nil {
			unreached = cmp.Or(unreached, err)
			w.addUnreached(ref.String(), wanted, err)
		} else if !slices.ContainsFunc(w.kinds(), func(k kind) bool { return k.provider == ref.String() }) {
			unsupported = append(unsupported, ref.String())
		}
	}
	if unreached != nil && (errors.Is(unreached, errors.ErrUnsupported) || (len(w.kinds()) == 0 && !opts.Inferred)) {
		return nil, unreached
	}
	noCalls := w.signIn()
	if err := w.walk(); err != nil {
		return nil, err
	}
	listing := w.listing()
	listing.Unsupported = unsupported
	listing.NoCalls = noCalls
	if opts.AskStacks {
		w.markStackOwned(listing)
	}
	slices.Sort(types)
	listing.Types = slices.Compact(types)
	return listing, ctx.Err()
}

// addProvider learns how the types of one provider configuration can be searched.
func (w *walk) addProvider(runner *tfrun.Runner, ref, source string) error {
	if !w.mayOfferSearches(runner, source) {
		return nil
	}
	provider, err := runner.Connect(w.ctx, w.State, ref)
	if err == nil {
		w.addDirect(ref, provider)
		return nil
	}
	if !errors.Is(err, tfrun.ErrNoProxy) {
		return err
	}
	schemas, err := runner.ListSchemas(w.ctx, source)
	for name, schema := range schemas {
		w.schemas[kind{ref, name}] = schema
	}
	return err
}

// addUnreached records a provider configuration that does not work, so that the others are still searched.
func (w *walk) addUnreached(ref string, wanted []string, err error) {
	reason := "the provider cannot be configured: " + strings.Join(strings.Fields(err.Error()), " ")
	if len(w.Types) == 0 {
		wanted = []string{"every type of " + ref}
	}
	for _, name := range wanted {
		w.otherFailures = append(w.otherFailures, Unlisted{Type: name, Provider: ref, Reason: reason, Failed: true})
	}
}

// mayOfferSearches is false for a provider whose objects exist only in the state.
func (w *walk) mayOfferSearches(runner *tfrun.Runner, source string) bool {
	types, _ := runner.ResourceTypes(w.ctx, source) // List has read them.
	return len(types) > 0 && !known.IsStateOnly(source)
}

func newWalk(ctx context.Context, opts Options, query func([]byte) (*tfrun.QueryResult, error)) *walk {
	return &walk{
		Options: opts, ctx: ctx, query: query, direct: map[string]*connection{}, takesIdentities: true,
		schemas: map[kind]*tfjson.Schema{}, routes: map[kind][]known.Route{}, asked: map[string]bool{}, scanned: map[kind]int{},
		objects: map[kind][]Object{}, failures: map[kind]string{}, skipped: map[kind]bool{}, partly: map[kind]bool{},
		spare: map[kind][]known.Route{},
	}
}

// searches reports whether a kind has a list or a route.
func (w *walk) searches(k kind) bool { return w.schemas[k] != nil || len(w.routes[k]) > 0 }

// walk asks for every list whose arguments are known, a generation at a time.
func (w *walk) walk() error {
	needed := w.needed()
	var arns []sighting
	for range maxDepth {
		var queried, direct []list
		for _, k := range needed {
			if w.direct[k.provider] != nil {
				direct = append(direct, w.newLists(k)...)
			} else {
				queried = append(queried, w.newLists(k)...)
			}
		}
		if err := errors.Join(w.callAll(direct), w.run(queried)); err != nil {
			return err
		}
		w.restoreSpareRoutes()
		needed = w.needed()
		arns = append(arns, w.taggedARNs(needed)...)
		w.findByARN(append(arns, w.mentionedARNs()...), needed)
	}
	w.supplyIDs()
	if err := w.ctx.Err(); err != nil {
		return err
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
		case known.Of(k.name).Data && !slices.Contains(w.Types, k.name):
			w.skip(k, "it is data, and is listed only when --type names it in full")
		default:
			kinds = append(kinds, k)
		}
	}
	for i := 0; i < len(kinds); i++ {
		for _, name := range slices.Concat(slices.Collect(maps.Values(w.parents(kinds[i]))), witnesses[kinds[i].name]) {
			if k := (kind{kinds[i].provider, name}); (w.searches(k) || w.partly[k]) && !slices.Contains(kinds, k) {
				kinds = append(kinds, k)
			}
		}
	}
	return kinds
}

// kinds puts a default configuration before its aliases, so that it is the one to list a global object.
func (w *walk) kinds() []kind {
	kinds := slices.Concat(slices.Collect(maps.Keys(w.schemas)), slices.Collect(maps.Keys(w.routes)), slices.Collect(maps.Keys(w.partly)))
	slices.SortFunc(kinds, func(a, b kind) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.provider, b.provider))
	})
	return slices.Compact(kinds)
}

func (w *walk) fail(k kind, reason string) {
	if reason != "" && (w.failures[k] == "" || w.skipped[k]) {
		w.failures[k] = reason
		w.skipped[k] = false
	}
}

// skip records a kind that no list can reach.
func (w *walk) skip(k kind, reason string) {
	if w.failures[k] == "" {
		w.failures[k] = reason
		w.skipped[k] = true
	}
}

// whyPartly is "" for a kind whose search can find every object.
func (w *walk) whyPartly(k kind) string {
	if w.partly[k] {
		return "searched only for objects that have a tag or that another one names"
	}
	return w.regionGap(k)
}

func (w *walk) listing() *Listing {
	w.doubtEmptyLists()
	listing := &Listing{WhyPartly: map[string]string{}}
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
		} else if why := w.whyPartly(k); why != "" {
			listing.WhyPartly[k.name] = why
			listing.Partly = slices.Compact(append(listing.Partly, k.name))
		} else if !slices.Contains(listing.Listed, k.name) {
			listing.Listed = append(listing.Listed, k.name)
		}
		objects := w.objects[k]
		slices.SortStableFunc(objects, func(a, b Object) int {
			return cmp.Or(strings.Compare(a.DisplayName, b.DisplayName), strings.Compare(a.ID, b.ID), bytes.Compare(a.Values, b.Values))
		})
		for _, o := range objects {
			if key := o.key(); !seen[key] {
				seen[key] = true
				o.CloudOwned = owners.reason(o)
				listing.Objects = append(listing.Objects, o)
			}
		}
	}
	listing.Unlisted = append(listing.Unlisted, w.otherFailures...)
	for _, pattern := range w.Types {
		hasFailed := slices.ContainsFunc(w.otherFailures, func(gap Unlisted) bool { return selector.Text(pattern, gap.Type) })
		if hasFailed || slices.ContainsFunc(kinds, func(k kind) bool { return selector.Text(pattern, k.name) }) {
			continue
		}
		reason := "no provider of this root module can list it"
		if listedAs := known.Of(pattern).ListedAs; listedAs != "" {
			reason = "its objects are listed as " + listedAs
		}
		listing.Unlisted = append(listing.Unlisted, Unlisted{pattern, tfconfig.DefaultProvider(pattern).Name, reason, w.names(pattern)})
	}
	return listing
}
