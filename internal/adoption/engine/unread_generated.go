package engine

import (
	"context"
	"path"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/generate"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/payload"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/schema"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfrun"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkGeneratedBlocks finds what a generated block lacks that an update of another argument could send as a blank.
func (b *batch) checkGeneratedBlocks(ctx context.Context, objects []*object, in tfrun.Input) error {
	blanks := map[*object][]statefile.Path{}
	for _, o := range objects {
		if !o.generated() {
			continue
		}
		placeholders := o.draft.Placeholders()
		names := o.unreadSecrets()
		if content := o.unreadContent(); len(content) > 0 {
			names = append(names, content[0])
		}
		for _, name := range names {
			path := attr.Top(name)
			if !attr.OverlapsAny(placeholders, path) {
				o.unreadValues = append(o.unreadValues, unreadValue{path, riskMissing})
			}
		}
		for _, path := range o.draft.Masked() {
			o.unreadValues = append(o.unreadValues, unreadValue{path, riskMasked})
		}
		// A provider opens a local file only to upload it, and cannot open one without a name.
		if paths := slices.DeleteFunc(o.draft.Blanks(), payload.NamesFile); len(paths) > 0 {
			blanks[o] = paths
		}
	}
	return b.checkBlanks(ctx, blanks, in)
}

// checkBlanks accepts the placeholders whose change would replace the object, since no update sends those.
// Only a plan without their ignore_changes shows which they are.
func (b *batch) checkBlanks(ctx context.Context, blanks map[*object][]statefile.Path, in tfrun.Input) error {
	if len(blanks) == 0 {
		return nil
	}
	objects := b.where(func(o *object) bool { return blanks[o] != nil })
	drafts := map[*object]*generate.Draft{}
	for _, o := range objects {
		drafts[o] = o.draft
		o.draft = o.draft.Heeding(blanks[o])
	}
	heeding, err := b.generatedFiles(ctx)
	for _, o := range objects {
		o.draft = drafts[o]
	}
	if err != nil {
		return err
	}
	in.Files = overlayOf(heeding)
	in.Targets = addresses(objects)
	plan, planErr := tfrun.Narrowed(ctx, in, b.runner.Unfinished)
	for _, o := range objects {
		var differences []schema.Difference
		if planErr == nil && changesOf(plan)[o.at.String()] != nil {
			differences = o.schema.Differences(changesOf(plan)[o.at.String()].Change)
		}
		for _, path := range blanks[o] {
			replaces := slices.ContainsFunc(differences, func(d schema.Difference) bool { return d.Replaces && attr.Overlaps(d.Path, path) })
			if !replaces {
				o.unreadValues = append(o.unreadValues, unreadValue{path, riskMissing})
			}
		}
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// Rendering records each block in its report, so the real ones go last.
	_, err = b.generatedFiles(ctx)
	return err
}

func (o *object) unreadContent() []string {
	if o.hasNoContent {
		return nil
	}
	return generate.UnreadContent(o.schema, o.values())
}

// sendOnlyChangedSecrets are the providers whose updates are known to leave alone a password that the block does not set.
var sendOnlyChangedSecrets = []string{"aws", "postgresql"}

func (o *object) unreadSecrets() []string {
	if slices.Contains(sendOnlyChangedSecrets, path.Base(o.provider.Source)) {
		return nil
	}
	return generate.UnreadSecrets(o.schema, o.values())
}
