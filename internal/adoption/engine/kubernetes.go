package engine

import (
	"context"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/kube"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// fillInKubernetes gives the objects that need a block what their import leaves out: a manifest, and data that is not text.
// It also reads the workloads as the API has them.
func (b *batch) fillInKubernetes(ctx context.Context) error {
	blocks := map[*object][]tfconfig.Block{}
	for _, o := range b.where(func(o *object) bool { return kube.Owns(o.addr.Type) }) {
		values := o.values()
		if o.generated() && o.addr.Type == known.Manifest && !o.wasGiven(attr.Top("manifest")) {
			o.writeState(attr.Top("manifest"), kube.ManifestOf(values["object"]), "the import leaves it out, so it was made from the object")
		}
		block, ok := kube.Block(o.dataHeader(kube.DataSource), o.addr.Type, values)
		if ok && (o.needsBinaryData() || kube.HasPodTemplate(o.addr.Type)) {
			o.askedAPI = true
			blocks[o] = []tfconfig.Block{block}
		}
	}
	read, err := b.readData(ctx, blocks)
	for o, inAPI := range read {
		o.inAPI = inAPI
		if o.needsBinaryData() {
			o.takeBinaryData(inAPI)
		}
	}
	return err
}

func (o *object) needsBinaryData() bool {
	return o.generated() && len(kube.BinaryKeys(o.addr.Type, o.values())) > 0
}

// checkUnheld doubts a workload with fields that its next update would drop, if that update comes of our block or is pending.
func (o *object) checkUnheld() {
	if o.generated() || o.updating {
		for _, path := range kube.Unheld(o.addr.Type, o.schema, o.inAPI) {
			o.unreadValues = append(o.unreadValues, unreadValue{path, riskUnheld})
		}
	}
}

// lacksInAPI reports a field that the provider left blank because the object has no such value, and not because it never reads it.
func (o *object) lacksInAPI(d schema.Difference) bool {
	v, isField := kube.Field(o.inAPI, d.Path)
	return isField && v == nil && !attr.Empty(d.After)
}

// takeBinaryData moves the entries that are not text from data to binary_data, in the base64 that the API has.
func (o *object) takeBinaryData(inAPI attr.Object) {
	values := o.values()
	text, _ := values["data"].(attr.Object)
	binary := attr.Object{}
	for _, key := range kube.BinaryKeys(o.addr.Type, values) {
		encoded, _ := attr.Get(inAPI, attr.Member(attr.Member(attr.Member(attr.Top("object"), "value"), "data"), key)).(string)
		if encoded == "" {
			return
		}
		binary[key] = encoded
		delete(text, key)
	}
	o.secrets.learn(attr.Object{"binary_data": binary})
	const reason = "some of the data is not text, so it was read through data." + kube.DataSource
	o.writeState(attr.Top("binary_data"), binary, reason)
	o.writeState(attr.Top("data"), text, reason)
}

// addObjectChanges gives what an update of a kubernetes_manifest changes in the cluster differences of their own.
// An import leaves "manifest" empty, so consent to that difference says nothing of these.
func (o *object) addObjectChanges(change *tfjson.Change) {
	if o.addr.Type != known.Manifest || !change.Actions.Update() {
		return
	}
	changes := kube.ObjectChanges(change)
	if len(changes) == 0 {
		return
	}
	others := slices.DeleteFunc(slices.Clone(o.differences), func(d schema.Difference) bool { return attr.Name(d.Path[0]) == "object" })
	o.differences = slices.Concat(others, changes)
}

func (o *object) isManifest(d schema.Difference) bool {
	return o.addr.Type == known.Manifest && d.Path.String() == "manifest"
}

func (o *object) isBinaryData(d schema.Difference) bool {
	kind, _ := known.KindOf(o.addr.Type)
	return kind.Name == "Secret" && attr.Name(d.Path[0]) == "binary_data"
}
