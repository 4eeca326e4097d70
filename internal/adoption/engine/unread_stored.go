package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/lookup"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/payload"
	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine/report"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkStoredPayloads compares with the objects the payloads that their entries took from a block or a
// sibling. One that differs fails its object, and one that cannot be compared needs consent.
func (b *batch) checkStoredPayloads(ctx context.Context, objects []*object, plan *tfplan.Plan) error {
	doubtful := map[*object][]statefile.Path{}
	wanted := map[*object][]string{}
	for _, o := range objects {
		for _, path := range o.storedPayloads(plan) {
			content, known := b.contentAt(o, path)
			if known && payload.HasDigestIn(content, o.readValues()) {
				o.confirm(path, "it matches the checksum that the provider read")
				continue
			}
			doubtful[o] = append(doubtful[o], path)
			if isContent(path) {
				wanted[o] = append(wanted[o], "content")
			} else if len(path) == 1 {
				wanted[o] = append(wanted[o], attr.Name(path[0]))
			}
		}
	}
	results, err := b.lookUp(ctx, wanted)
	if err != nil {
		return err
	}
	for _, o := range objects {
		var different []string
		for _, path := range doubtful[o] {
			same, compared := b.compare(o, path, results[o])
			switch {
			case !compared:
				o.unreadValues = append(o.unreadValues, unreadValue{path, riskStored})
			case same:
				o.confirm(path, "it matches what data."+o.addr.Type+" read")
			default:
				different = append(different, path.String())
			}
		}
		if len(different) > 0 {
			o.fail(fmt.Errorf("%w: the %s in %s is not what the object holds, as data.%s reads it, and no plan would show that; change one or the other, and run this again",
				report.ErrDiffers, strings.Join(different, " and "), o.report.File, o.addr.Type))
		}
	}
	return nil
}

// storedPayloads lists the payloads in the entry that were neither read nor given with --set.
func (o *object) storedPayloads(plan *tfplan.Plan) []statefile.Path {
	values := o.values()
	block := plan.Block(o.at)
	var paths []statefile.Path
	for _, path := range o.assumed {
		argument := attr.Name(path[0])
		// A plan does not list dynamic blocks among the expressions.
		isDefault := block != nil && !o.schema.Fields[argument].Block && block.Expressions[argument] == nil
		if !isDefault && !o.wasGiven(path) && payload.Is(path, attr.Get(values, path), o.secrets.holds) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (o *object) wasGiven(path statefile.Path) bool {
	return slices.ContainsFunc(o.assignments, func(a assignment) bool { return path.HasPrefix(a.path) })
}

// readValues are the values that came from the object itself. A skeleton has only its ID, if the provider checked that.
func (o *object) readValues() attr.Object {
	if o.asImported == nil && slices.Contains(o.locatedBy, "id") {
		return attr.Object{"id": o.ID}
	}
	return o.asImported
}

func isContent(path statefile.Path) bool {
	return len(path) == 1 && (lookup.IsContent(attr.Name(path[0])) || payload.NamesFile(path))
}

// contentAt returns the bytes that the entry's value at path stands for, which may be those of a local file.
func (b *batch) contentAt(o *object, path statefile.Path) (content []byte, known bool) {
	text, isText := attr.Get(o.values(), path).(string)
	if !isText {
		return nil, false
	}
	if !payload.NamesFile(path) {
		content, err := lookup.Decode(attr.LastName(path), text)
		return content, err == nil
	}
	if !filepath.IsAbs(text) {
		text = filepath.Join(b.layout.Dir, text)
	}
	info, err := os.Stat(text)
	if err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	content, err = os.ReadFile(text)
	return content, err == nil
}

// compare compares the entry's value at path with what a data source read.
func (b *batch) compare(o *object, path statefile.Path, result lookup.Result) (same, compared bool) {
	if isContent(path) {
		stored, known := b.contentAt(o, path)
		read, whole := result.Content()
		return bytes.Equal(stored, read), known && whole
	}
	stored := attr.Text(attr.Get(o.values(), path))
	read := attr.Text(attr.Get(attr.Object(result), path))
	if strings.Trim(read, "*") == "" || o.isMask(path, read) {
		return false, false
	}
	if stored == read || sameDocument(stored, read) {
		return true, true
	}
	// An API may return a key or a document in another layout, so only a secret or JSON is known to differ.
	_, notJSON := attr.Decode([]byte(stored))
	return false, notJSON == nil || o.secrets.holds(path, stored)
}

// confirm records what showed an assumed value to be the object's.
func (o *object) confirm(path statefile.Path, evidence string) {
	o.retract("unchecked", path)
	o.correct("state", path, "refresh does not read it, but "+evidence)
}

// flatPayloads is storedPayloads for a skeleton under Terraform 0.11, where nothing shows which arguments refresh reads.
func (o *object) flatPayloads() []unreadValue {
	var found []unreadValue
	attributes := o.legacy.flat.Primary.Attributes
	for _, key := range attr.Keys(attributes) {
		path := flatPath(key)
		text := attributes[key]
		_, configured := o.legacy.block.Arguments[attr.Name(path[0])]
		isCount := attr.LastName(path) == "#" || attr.LastName(path) == "%"
		shown := slices.Contains(o.locatedBy, attr.Name(path[0])) || payload.HasDigestIn([]byte(text), o.readValues())
		if configured && !isCount && !shown && payload.Is(path, text, o.secrets.holds) {
			found = append(found, unreadValue{path, riskStored})
		}
	}
	return found
}
