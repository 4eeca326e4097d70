package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
)

// Some importers accept any ID, so an import alone does not show that an object exists. The plan that
// imports the objects therefore also imports twins: requests for the same types under made-up IDs.

// twinsPerType leaves one twin to go by when the object behind the other turns out not to exist.
const twinsPerType = 2

const (
	proofStateOnly = "the provider imported it, and it exists only in the state"
	proofChecksID  = "the provider imported it, and found nothing under a made-up ID"
	proofRead      = "the provider imported it, and read values that a made-up ID does not give"
	proofSingleton = "the provider imported it, and an account has only one"
	proofListed    = "the provider imported it, and a list has just named it"
	doubtAnyID     = "cannot confirm that it exists: the provider accepts a made-up ID too, and reads no more for this one"
	doubtOnlyID    = "cannot confirm that it exists: the import gave nothing beyond the ID, and a made-up ID gave no answer"
)

// stateOnly reports whether the object has nothing behind it but its entry, as with a random_id.
// Every ID is then as good as another, and no value can differ from a real one.
func (o *object) stateOnly() bool {
	if o.legacy != nil {
		name, _, _ := strings.Cut(o.addr.Type, "_")
		return name == "random" || name == "null"
	}
	return known.IsStateOnly(o.provider.Source)
}

func (o *object) importScope() ownerScope { return ownerScope{o.addr.Type, o.providerAddr} }

// proofWithoutTwin says why an import alone shows that o exists, or is "". A twin is worth avoiding,
// since some providers wait for minutes for an object that they do not find.
func (b *batch) proofWithoutTwin(o *object) string {
	switch {
	case o.stateOnly():
		return proofStateOnly
	case known.Of(o.addr.Type).IsSingleton():
		return proofSingleton
	case b.isAttested(o):
		return proofListed
	}
	return ""
}

// newTwin returns a request like o's, at the same address, for an object that does not exist. It is nil if none can be made up.
func (b *batch) newTwin(o *object) *object {
	t := &object{
		Request: Request{ID: twin.ID(o.ID)}, identity: twin.Identity(o.identity),
		twinOf: o, index: len(b.objects) + len(b.twins),
		addr: o.addr, at: o.at, handBack: o.handBack, module: o.module, block: o.block,
		ref: o.ref, provider: o.provider, providerAddr: o.providerAddr, schema: o.schema,
	}
	if t.ID == "" && t.identity == nil {
		return nil
	}
	if t.ID == "" && !b.binary.ImportsByIdentity() {
		return nil
	}
	t.secrets.schema = o.schema
	b.twins = append(b.twins, t)
	return t
}

// twinsByBlock makes twins that import blocks can read alongside the objects, at most limit of each type.
func (b *batch) twinsByBlock(objects []*object, limit int) []*object {
	var twins []*object
	count := map[ownerScope]int{}
	for _, o := range objects {
		unwanted := b.proofWithoutTwin(o) != "" || o.occupant != nil || count[o.importScope()] >= limit
		if unwanted || !b.binary.AtLeast("1.5.0") || !b.providerAtRoot(o) {
			continue
		}
		t := b.newTwin(o)
		if t == nil {
			continue
		}
		t.at = rootAddr(t.addr.Type, t.scratchName())
		t.block = nil
		twins = append(twins, t)
		count[o.importScope()]++
	}
	return twins
}

// proveImports gives each imported object its proof. It runs Terraform only for those that the twins so far leave in doubt.
func (b *batch) proveImports(ctx context.Context) error {
	doubtful := b.where(func(o *object) bool { return o.asImported != nil && b.needsOwnTwin(o) })
	err := b.importByBlocks(ctx, b.twinsByBlock(doubtful, len(doubtful)), false)
	if err != nil {
		return err
	}
	for _, o := range doubtful {
		if !b.needsOwnTwin(o) {
			continue
		}
		t := b.newTwin(o)
		if t == nil {
			continue
		}
		if err := b.importByCommand(ctx, t); err != nil {
			return err
		}
	}
	for _, o := range b.where(func(o *object) bool { return o.asImported != nil }) {
		b.judgeImport(o)
	}
	return nil
}

// answeredTwins lists the twins that say something of o's importer. That of an object which
// was not found says nothing, since the two may only share a parent that does not exist.
func (b *batch) answeredTwins(o *object) []*object {
	var answered []*object
	for _, t := range b.twins {
		hasAnswer := t.asImported != nil || t.report.Err != nil
		if hasAnswer && t.twinOf.asImported != nil && t.importScope() == o.importScope() {
			answered = append(answered, t)
		}
	}
	return answered
}

func (b *batch) needsOwnTwin(o *object) bool {
	if b.proofWithoutTwin(o) != "" {
		return false
	}
	twins := b.answeredTwins(o)
	if len(twins) == 0 {
		return true
	}
	_, shown := o.existence(twins)
	return !shown && !slices.ContainsFunc(twins, func(t *object) bool { return t.twinOf == o })
}

func (b *batch) judgeImport(o *object) {
	if proof := b.proofWithoutTwin(o); proof != "" {
		o.report.Proof = proof
		o.report.Verified = true
		return
	}
	o.report.Proof, o.report.Verified = o.existence(b.answeredTwins(o))
	if !o.report.Verified && !b.AllowUnverified {
		o.fail(errUnverified(o.report.Proof))
	}
}

func errUnverified(doubt string) error {
	return hint.With(fmt.Errorf("%w: %s", report.ErrUnverified, doubt), "Check the object yourself, then pass %s.", hint.AllowUnverified)
}

// existence says what shows that an imported object exists, or why nothing does.
func (o *object) existence(twins []*object) (proof string, shown bool) {
	if slices.ContainsFunc(twins, func(t *object) bool { return errors.Is(t.report.Err, report.ErrNotFound) }) {
		return proofChecksID, true
	}
	acceptsAnyID := false
	for _, t := range twins {
		if t.asImported == nil {
			continue
		}
		acceptsAnyID = true
		if o.importReading().HasMoreThan(t.importReading(), t.twinOf == o) {
			return proofRead, true
		}
	}
	switch {
	case acceptsAnyID:
		return doubtAnyID, false
	case o.importReading().HasMoreThanID():
		return proofRead, true
	}
	return doubtOnlyID, false
}

func (o *object) importReading() twin.Reading {
	var asked []string
	for _, name := range attr.Keys(o.identity) {
		asked = append(asked, attr.Text(o.identity[name]))
	}
	if o.ID != "" {
		asked = append(asked, o.ID)
	}
	return twin.Reading{Schema: o.schema, Asked: strings.Join(asked, "/"), Values: o.asImported}
}
