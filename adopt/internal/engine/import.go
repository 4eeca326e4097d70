package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/twin"
	"github.com/tfsurgeon/tfsurgeon/internal/hcledit"
	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// No schema says whether a type can be imported; only the refusal does.
var noImporter = regexp.MustCompile(`(?i)does(n't| not) support import|Import Not Implemented`)

// importAll gets an entry for every object whose type can be imported.
func (b *batch) importAll(ctx context.Context) error {
	wanted := func(o *object) bool { return b.Mode != ModeSkeleton && o.Like == "" }
	// Configuration is generated only in the root module, and only for an import block of ours.
	byBlock := b.where(func(o *object) bool {
		return wanted(o) && b.binary.AtLeast("1.5.0") && (!o.generated() || len(moduleNames(o.at)) == 0 && !o.hasImport)
	})
	err := isolate(byBlock, func(objects []*object) error { return b.importByBlocks(ctx, objects) },
		func(o *object, failure *tfrun.Error, diags []tfrun.Diagnostic) {
			// If Terraform got as far as generating a block, the object was read and only the block is at fault.
			if !bytes.Contains(failure.Generated, []byte(o.scratchName())) || noImporter.MatchString(diagnosticsText(diags)) {
				b.importFailed(o, diags)
			}
		})
	if err != nil {
		return err
	}
	for _, o := range b.where(func(o *object) bool { return wanted(o) && o.report.Method == "" }) {
		if err := b.importByCommand(ctx, o); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) importByBlocks(ctx context.Context, objects []*object) error {
	in := tfrun.Input{State: b.base.Text(), Files: map[string][]byte{}}
	targets := make([]statefile.Addr, len(objects))
	for i, o := range objects {
		provider := ""
		if targets[i] = o.at; o.generated() {
			targets[i], provider, in.GenerateConfig = rootAddr(o.addr.Type, o.scratchName()), o.providerArgument(o.at), true
		}
		in.Targets = append(in.Targets, targets[i].String())
		if o.generated() || !o.hasImport {
			in.Files[o.scratchName()+".tf"] = hcledit.Render(hcledit.ImportBlock(targets[i].String(), o.ID, provider))
		}
	}
	plan, err := b.plan(ctx, in)
	if err != nil || plan.Refreshed == nil {
		return err
	}
	refreshed, err := readSnapshot(plan.Refreshed)
	if err != nil {
		return err
	}
	for i, o := range objects {
		o.fail(o.imported(refreshed, targets[i]))
	}
	return nil
}

// importByCommand needs no valid configuration, but costs a run for each object.
func (b *batch) importByCommand(ctx context.Context, o *object) error {
	in := tfrun.Input{State: b.base.Text()}
	if o.generated() {
		in.Files = map[string][]byte{b.draftFile(o, o.scratchName()+".tf"): hcledit.Render(o.header(o.at))}
	}
	state, err := b.runner.Import(ctx, in, o.at.String(), o.ID)
	if failure, failed := errors.AsType[*tfrun.Error](err); failed {
		b.importFailed(o, failure.Errors())
		return nil
	} else if err != nil {
		return err
	}
	imported, err := readSnapshot(state)
	if err == nil {
		o.fail(o.imported(imported, o.at))
	}
	return err
}

func (o *object) imported(from *snapshot, at statefile.Addr) error {
	e, err := from.entry(at)
	if err != nil {
		return err
	} else if e == nil {
		return errNoInstance
	}
	o.take(e)
	o.provedByImport()
	for _, a := range o.assignments {
		o.writeState(a.path, a.value, "given with --set")
	}
	return nil
}

func (o *object) provedByImport() {
	o.report.Method, o.report.Verified, o.report.Proof = ModeImport, true, "the provider imported it"
}

var errNoInstance = errors.New("the configuration has no such instance; check the keys that count or for_each gives the block and the modules around it")

func (b *batch) importFailed(o *object, diags []tfrun.Diagnostic) {
	switch text := diagnosticsText(diags); {
	case noImporter.MatchString(text) && b.Mode == ModeImport:
		o.fail(fmt.Errorf("%s cannot be imported; leave out --mode import to adopt it by a skeleton", o.addr.Type))
	case noImporter.MatchString(text) && o.hasImport:
		o.fail(fmt.Errorf("%s cannot be imported; remove its import block to adopt it by a skeleton", o.addr.Type))
	case noImporter.MatchString(text):
		o.report.Method = ModeSkeleton
	case strings.Contains(text, "import target does not exist"), strings.Contains(text, "non-existent resource address"):
		o.fail(errNoInstance)
	case strings.Contains(text, "non-existent remote object"):
		o.fail(fmt.Errorf("%w: provider %s found nothing with that ID; check the ID, the account and the region", report.ErrNotFound, o.ref))
	case twin.SaysAbsent(text):
		o.fail(fmt.Errorf("%w: %s", report.ErrNotFound, text))
	default:
		o.fail(fmt.Errorf("the import failed: %s", text))
	}
}
