package discover

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/inventory"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/otherstates"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
)

// Result is a discovery's result. Its JSON holds no attribute of any object.
type Result struct {
	Objects     []Object             `json:"objects"`
	LeftOut     cloudlist.LeftOut    `json:"left_out"`
	Listed      []string             `json:"listed_types"`
	Unlisted    []cloudlist.Unlisted `json:"unlisted"`
	Unsupported []string             `json:"providers_without_lists"`
	// Unsearched counts the types that were not listed in full, most of them because they have no list.
	Unsearched int `json:"unsearched_types"`
	// Partly are those of them whose search can find only some objects. NotSearched are the rest.
	Partly      []string            `json:"partly_searched_types"`
	NotSearched []string            `json:"types_not_searched"`
	Others      *otherstates.Others `json:"other_states"`
	// StackRegions are the only regions whose CloudFormation stacks were read, if a global object was found.
	StackRegions []string `json:"stack_regions,omitempty"`

	listed map[listedKey]engine.Listed
	// partlyByReason has the types of Partly.
	partlyByReason map[string][]string
}

// Object is one that no state manages.
type Object struct {
	inventory.Row
	Description string `json:"description,omitempty"`
	CloudOwned  string `json:"cloud_owned,omitempty"`
}

func newResult(sess *session.Session, listing *cloudlist.Listing, filter cloudlist.Filter) *Result {
	objects, left := listing.Select(filter)
	d := &Result{
		Objects: []Object{}, LeftOut: left, Unlisted: []cloudlist.Unlisted{},
		Listed: listing.Complete(), Unsupported: append([]string{}, listing.Unsupported...),
		Partly: append([]string{}, listing.Partly...), NotSearched: []string{}, listed: map[listedKey]engine.Listed{},
	}
	d.StackRegions = listing.StackRegions
	d.partlyByReason = map[string][]string{}
	for _, name := range d.Partly {
		why := listing.WhyPartly[name]
		d.partlyByReason[why] = append(d.partlyByReason[why], name)
	}
	for _, name := range listing.Unsearched() {
		d.Unsearched++
		if !slices.Contains(d.Partly, name) {
			d.NotSearched = append(d.NotSearched, name)
		}
	}
	for _, o := range objects {
		found := Object{Row: o.Row(), CloudOwned: o.CloudOwned}
		if o.DisplayName != o.ID {
			found.Description = sess.Scrub(o.DisplayName)
		}
		d.Objects = append(d.Objects, found)
		d.listed[listedKey{o.Type, found.Provider, found.ID, string(found.Identity)}] = engine.Listed{Attributes: o.Values, Identity: attr.Encode(o.Identity), IsAttested: o.IsAttested}
	}
	for _, gap := range listing.Unlisted {
		gap.Reason = sess.Scrub(gap.Reason)
		d.Unlisted = append(d.Unlisted, gap)
	}
	return d
}

func (d *Result) reportGaps(sess *session.Session) {
	if len(d.Unsupported) > 0 {
		sess.Warnf("these providers can list nothing: %s", strings.Join(d.Unsupported, ", "))
	}
	if len(d.Unlisted) == 0 {
		return
	}
	text := termtext.Count(len(d.Unlisted), "type") + " could not be listed in full:"
	for _, gap := range d.Unlisted {
		if strings.Contains(gap.Provider, ".") {
			gap.Type += " (" + gap.Provider + ")"
		}
		text += "\n  " + gap.Type + ": " + otherstates.Shorten(gap.Reason)
	}
	sess.Warnf("%s", text)
}

// PrintCounts says how much was found, and what was left out.
func (d *Result) PrintCounts(out io.Writer) {
	fmt.Fprintf(out, "Found %s, with %s listed in full. %s could not be searched.\n",
		termtext.Count(len(d.Objects), "unmanaged object"), termtext.Count(len(d.Listed), "type"), termtext.Count(len(d.NotSearched), "type"))
	for _, why := range attr.Keys(d.partlyByReason) {
		fmt.Fprintf(out, "  %s %s; --json lists the types\n", termtext.Count(len(d.partlyByReason[why]), "more type"), why)
	}
	leftOut := func(n int, why string) {
		if n > 0 {
			fmt.Fprintf(out, "  left out %d: %s\n", n, why)
		}
	}
	leftOut(d.LeftOut.Managed, "already managed")
	leftOut(d.LeftOut.ByTag, "not matched by --tag")
	for _, reason := range slices.Sorted(maps.Keys(d.LeftOut.CloudOwned)) {
		leftOut(d.LeftOut.CloudOwned[reason], reason+" (see --include-cloud-owned)")
	}
	if len(d.StackRegions) > 0 {
		fmt.Fprintf(out, "Only the CloudFormation stacks of %s were read, and a stack elsewhere may own a global object, such as an IAM role. "+
			"A provider block for another region has its stacks read too.\n", termtext.Line(strings.Join(d.StackRegions, ", ")))
	}
	if d.Others != nil {
		d.Others.Print(out)
	}
}
