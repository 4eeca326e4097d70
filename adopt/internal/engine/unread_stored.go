package engine

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/adopt/internal/lookup"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/payload"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/report"
	"github.com/tfsurgeon/tfsurgeon/adopt/internal/value"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
)

// checkStoredPayloads compares with the objects the payloads that their entries took from a block or a
// sibling. One that differs fails its object, and one that cannot be compared needs consent.
func (b *batch) checkStoredPayloads(ctx context.Context, objects []*object, plan *tfplan.Plan) error {
	doubtful := map[*object][]value.Path{}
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
				wanted[o] = append(wanted[o], path[0].Key)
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
func (o *object) storedPayloads(plan *tfplan.Plan) []value.Path {
	values := o.values()
	block := plan.Block(o.at)
	var paths []value.Path
	for _, path := range o.assumed {
		argument := path[0].Key
		// A plan does not list dynamic blocks among the expressions.
		isDefault := block != nil && !o.schema.Fields[argument].Block && block.Expressions[argument] == nil
		if !isDefault && !o.wasGiven(path) && payload.Is(path, value.Get(values, path), o.secrets.holds) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (o *object) wasGiven(path value.Path) bool {
	return slices.ContainsFunc(o.assignments, func(a assignment) bool { return path.Within(a.path) })
}

// readValues are the values that came from the object itself. A skeleton has only its ID, if the provider checked that.
func (o *object) readValues() value.Object {
	if o.asImported == nil && slices.Contains(o.locatedBy, "id") {
		return value.Object{"id": o.ID}
	}
	return o.asImported
}

func isContent(path value.Path) bool {
	return len(path) == 1 && (lookup.IsContent(path[0].Key) || payload.NamesFile(path))
}

// contentAt returns the bytes that the entry's value at path stands for, which may be those of a local file.
func (b *batch) contentAt(o *object, path value.Path) (content []byte, known bool) {
	text, isText := value.Get(o.values(), path).(string)
	if !isText {
		return nil, false
	}
	if !payload.NamesFile(path) {
		content, err := lookup.Decode(path.Name(), text)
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
func (b *batch) compare(o *object, path value.Path, result lookup.Result) (same, compared bool) {
	if isContent(path) {
		stored, known := b.contentAt(o, path)
		read, whole := result.Content()
		return bytes.Equal(stored, read), known && whole
	}
	stored := value.Text(value.Get(o.values(), path))
	read := value.Text(value.Get(value.Object(result), path))
	if strings.Trim(read, "*") == "" {
		return false, false
	}
	if stored == read || sameDocument(stored, read) {
		return true, true
	}
	// An API may return a key or a document in another layout, so only a secret or JSON is known to differ.
	_, notJSON := value.Decode([]byte(stored))
	return false, notJSON == nil || o.secrets.holds(path, stored)
}

// confirm records what showed an assumed value to be the object's.
func (o *object) confirm(path value.Path, evidence string) {
	o.retract("unchecked", path)
	o.correct("state", path, "refresh does not read it, but "+evidence)
}

// flatPayloads is storedPayloads for a skeleton under Terraform 0.11, where nothing shows which arguments refresh reads.
func (o *object) flatPayloads() []unreadValue {
	var found []unreadValue
	attributes := o.legacy.flat.Primary.Attributes
	for _, key := range value.Keys(attributes) {
		path := flatPath(key)
		text := attributes[key]
		_, configured := o.legacy.block.Arguments[path[0].Key]
		isCount := path.Name() == "#" || path.Name() == "%"
		shown := slices.Contains(o.locatedBy, path[0].Key) || payload.HasDigestIn([]byte(text), o.readValues())
		if configured && !isCount && !shown && payload.Is(path, text, o.secrets.holds) {
			found = append(found, unreadValue{path, riskStored})
		}
	}
	return found
}
