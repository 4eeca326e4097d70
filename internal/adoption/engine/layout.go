package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/files"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/naming"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

// oneFileHolds is the most blocks that read better together than by service.
const oneFileHolds = 10

// loadConfig reads the configuration as the tool does, and checks that it would read new blocks too.
func (b *batch) loadConfig(openTofu bool) (err error) {
	if err := tffile.CheckDestination(b.layout.Dir, b.File, openTofu); err != nil {
		return err
	}
	if err := tffile.CheckDestination(b.layout.Dir, b.importsFile, openTofu); err != nil && b.Emit {
		return err
	}
	b.config, err = tfconfig.Load(b.layout.Dir, openTofu)
	return err
}

// fileOf is the file that holds the object's generated block, relative to the root module.
func (b *batch) fileOf(o *object) string {
	return b.draftFile(o, cmp.Or(o.wording.file, b.File))
}

// arrange gives each object its file, sorts those of a large batch by type and name, and names the file for variables.
func (b *batch) arrange(objects []*object) (variables string) {
	var groups map[string]string
	if b.splitFiles && len(objects) > oneFileHolds {
		members := make([]naming.Member, len(objects))
		for i, o := range objects {
			members[i] = naming.Member{Type: o.addr.Type, Values: o.entry.Attributes()}
		}
		groups = naming.Groups(members, oneFileHolds)
		variables = b.config.Destination(b.config.Root, files.OfGroup("variables"))
	}
	firstOfType := map[string]int{}
	for i, o := range slices.Backward(objects) {
		firstOfType[o.addr.Type] = i
		o.wording.file = b.File
		if group := groups[o.addr.Type]; group != "" {
			o.wording.file = files.OfGroup(group)
		}
		if o.handBack == "" {
			o.report.File = b.fileOf(o)
		}
	}
	if groups != nil {
		slices.SortStableFunc(objects, func(x, y *object) int {
			return cmp.Or(firstOfType[x.addr.Type]-firstOfType[y.addr.Type], strings.Compare(x.addr.Name, y.addr.Name))
		})
	}
	return variables
}

// generatedFiles renders the drafts of the objects still in play.
func (b *batch) generatedFiles(ctx context.Context) (*files.Set, error) {
	b.shareSecrets()
	objects := b.where((*object).generated)
	scopes := b.scopes(ctx)
	scopeOf := func(o *object) *scope {
		if o.handBack != "" {
			return nil
		}
		return scopes[o.at.Module]
	}
	variablesFile := b.arrange(objects)
	for _, o := range objects {
		if in := scopeOf(o); in != nil {
			in.claimRequired(o)
		}
	}
	var text files.Additions
	var values tfconfig.Block
	names := variableNames(b.config.Root)
	for _, o := range objects {
		var declarations, block []byte
		switch {
		case !o.isFolded():
			declarations, block = o.render(o.at, names, scopeOf(o))
			o.report.Block = string(tfconfig.Append(declarations, block))
		case o == o.family.active()[0]:
			declarations, block = o.family.render(names, scopeOf(o))
		}
		text.Add(cmp.Or(variablesFile, b.fileOf(o)), declarations)
		text.Add(b.fileOf(o), block)
	}
	for _, o := range objects {
		for i, v := range o.variables {
			o.variables[i].unset = b.UnsetVariables
			values.Attrs = append(values.Attrs, tfconfig.Attr{Name: v.name, Value: v.value})
		}
	}
	set := &files.Set{Layout: b.layout}
	if err := errors.Join(text.AppendTo(set), b.addImportBlocks(set)); err != nil || len(values.Attrs) == 0 {
		return set, err
	}
	if b.UnsetVariables {
		return set, b.runner.Supply(tfconfig.Render(values))
	}
	return set, set.AppendSecrets(tfconfig.Render(values))
}
