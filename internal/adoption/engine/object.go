package engine

import (
	"errors"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/entry"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// object is one request and all that is known about it so far.
type object struct {
	Request
	index  int
	report report.Object

	addr statefile.Addr
	// unnamed means that the request had only a type, so addr is provisional until chooseNames.
	unnamed bool
	// at is where the object is planned: addr, or a root address if its block is only handed back.
	at       statefile.Addr
	handBack string // why the block cannot be written

	module        *tfconfig.Module
	block         *tfconfig.Resource   // nil if the block is generated
	ref           tfconfig.ProviderRef // as the object's own module names it
	provider      tfconfig.Provider
	providerAddr  string
	schema        *schema.Node
	schemaVersion uint64
	assignments   []assignment
	hasImport     bool // the user wrote an import block for it

	identity attr.Object       // nil unless the request has one
	occupant *statefile.Object // what the state has at addr, until that is known to be this object or another

	family *family // set if its generated block is to describe other objects too

	unfound    bool        // its import failed, perhaps because ID is another name for it
	twinOf     *object     // set if this is a made-up request that tests that object's importer
	asImported attr.Object // what the import gave, before any correction; nil for a skeleton

	legacy    *legacy // only with Terraform 0.11
	entry     *entry.Entry
	locatedBy []string // the attributes whose twins the provider could not find
	draft     *generate.Draft
	wording   wording
	variables []variable
	secrets   secrets

	assumed       []statefile.Path // where the entry holds a value that refresh was not seen to read
	unreadValues  []unreadValue
	unreadChecked bool
	hasNoContent  bool // a data source showed that its content is empty

	askedAPI bool        // for a Kubernetes object as the API has it
	inAPI    attr.Object // the answer, or nil
	zeros    []zero      // those that its generated block repeats

	observed    attr.Object      // as the last plan read it
	written     []stateEdit      // waiting to see whether refresh keeps them
	matched     []statefile.Path // given their real values in the block since the last plan
	doubtful    bool             // the block has values that validation has not seen
	stateTried  []statefile.Path
	marksTried  int
	ordered     bool // a plan has shown its dependencies
	updating    bool // the last plan updates it in place, and nothing corrects that
	waiting     bool // for another object to settle
	settled     bool // by the last plan
	differences []schema.Difference
}

// assignment is one --set.
type assignment struct {
	path  statefile.Path
	value any
}

func (o *object) fail(err error) {
	if o.report.Err == nil {
		o.report.Err = err
	}
}

func (o *object) generated() bool { return o.block == nil }

// values returns a copy of the entry's attributes, as a plan would show them.
func (o *object) values() attr.Object {
	values, _ := o.schema.FromState(o.entry.Attributes()).(attr.Object)
	return values
}

// store writes one value into the entry.
func (o *object) store(path statefile.Path, v any) {
	values := o.values()
	if v == nil {
		attr.Delete(values, path)
	} else {
		attr.Set(values, path, v)
	}
	name := attr.Name(path[0])
	o.entry.Attributes()[name] = o.schema.Fields[name].ToState(values[name])
}

// take makes e the object's entry.
func (o *object) take(e *entry.Entry) {
	o.entry = e
	values := o.values()
	o.secrets.mark(slices.Concat(e.Marks(), kube.SecretPaths(o.addr.Type, values)))
	o.secrets.learn(values)
	o.report.ID, _ = values["id"].(string)
}

func (o *object) correct(kind string, path statefile.Path, reason string) {
	o.retract(kind, path)
	o.report.Corrections = append(o.report.Corrections, report.Correction{Kind: kind, Path: path.String(), Reason: reason})
}

func (o *object) retract(kind string, path statefile.Path) {
	o.report.Corrections = slices.DeleteFunc(o.report.Corrections, func(c report.Correction) bool {
		return c.Kind == kind && c.Path == path.String()
	})
}

func (o *object) finalReport() report.Object {
	kept := o.report.Err == nil || errors.Is(o.report.Err, report.ErrNeedsBlock)
	if kept && o.draft != nil {
		o.reportDraft()
	} else if !kept {
		o.report.Corrections = nil
		o.report.Warnings = nil
	}
	o.report.ID = o.secrets.scrub(o.report.ID)
	o.report.Err = o.secrets.scrubError(o.report.Err)
	return o.report
}
