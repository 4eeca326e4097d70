package planmatch

import (
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/cloudlist"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// clockSkew allows for the cloud's clock being behind that of the lock's holder.
const clockSkew = 5 * time.Minute

// birthAttributes are providers' names for the time at which an object was made.
var birthAttributes = []string{
	"create_date", "create_time", "created_at", "created_date", "created_on", "created_time",
	"creation_date", "creation_time", "creation_timestamp", "time_created",
}

// Interrupted is what is known of an apply that did not record its work.
type Interrupted struct {
	// IDs are those that its log gave to completed creates, by address.
	IDs map[string]string
	// Since is when it began, or zero.
	Since time.Time
	// UnknownInputs returns the variables and data sources behind an argument that may have been others in that apply.
	// It may be nil.
	UnknownInputs func(addr statefile.Addr, argument string) []tfconfig.Input
}

// predates says why o is too old to be the run's, or is "".
func (run *Interrupted) predates(o *Object) string {
	if run == nil || run.Since.IsZero() {
		return ""
	}
	for _, name := range birthAttributes {
		text, _ := o.Values[name].(string)
		// Providers write a time that they lack as year 1 or 1970.
		if born, err := time.Parse(time.RFC3339, text); err == nil && born.Unix() > 0 && born.Before(run.Since.Add(-clockSkew)) {
			return "it was made at " + born.UTC().Format(time.RFC3339) + ", before the interrupted run began"
		}
	}
	return ""
}

// ids are the import ID and the id attribute, which is the one that a log prints.
func (o *Object) ids() []string {
	id, _ := o.Values["id"].(string)
	return slices.DeleteFunc(slices.Compact([]string{o.ID, id}), func(id string) bool { return id == "" })
}

// applyLoggedIDs gives creates their IDs. One that no listing has shown is left for adoption to try.
func (s *search) applyLoggedIDs() {
	if s.Interrupted == nil {
		return
	}
	type key struct {
		Kind
		id string
	}
	known := map[key]bool{}
	for _, f := range s.objects {
		for _, id := range f.ids() {
			known[key{f.Kind, id}] = true
		}
	}
	for _, p := range s.creates {
		id := s.Interrupted.IDs[p.Address]
		if id == "" || p.Sensitive["id"] || s.disproved[p.Address] {
			continue
		}
		if prefix, _ := p.Values["prefix"].(string); typefacts.Of(p.Type).PrefixInID && prefix != "" {
			id = prefix + "," + id // Its results begin with the prefix only if the import ID does.
		}
		p.ID = id
		p.Logged = true
		if !known[key{p.Kind, id}] {
			known[key{p.Kind, id}] = true
			o := &Object{Kind: p.Kind, ID: id, Hearsay: true}
			f := found{o, cloudlist.Object{Type: o.Type, Provider: o.Provider, ID: id}, o.fingerprint()}
			s.objects, o.Excluded = append(s.objects, f), s.exclusion(f)
		}
	}
}

// dropHearsay lets other evidence speak for a create whose logged ID adopted nothing: not every id is an import ID.
func (s *search) dropHearsay() {
	s.pairs = slices.DeleteFunc(s.pairs, func(p *pair) bool {
		if p.refusal == nil || !p.Objects[0].Hearsay || len(p.refusal.Differences) > 0 {
			return false
		}
		s.disproved[p.Create.Address] = true
		delete(s.paired, p.Create.Address)
		delete(s.taken, p.Objects[0].fingerprint())
		return true
	})
}
