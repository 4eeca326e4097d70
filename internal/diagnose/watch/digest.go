package watch

import (
	"crypto/sha256"
	"encoding/json"
	"maps"
	"reflect"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

// digests tell, by object, whether two plans make the same change. They are
// never shown, since a short secret can be guessed from its hash.
type digests map[string][sha256.Size]byte

func digest(findings []verify.Finding) digests {
	all := make(digests, len(findings))
	for _, f := range findings {
		hash := sha256.New()
		encoder := json.NewEncoder(hash) // decoded JSON always encodes
		_ = encoder.Encode(f.Change)
		if values := f.Values; values != nil && setsValues(f.Kind) {
			differences(values.Before, values.After, values.AfterUnknown, func(before, after any) {
				_ = encoder.Encode(before)
				if !f.ScratchPath { // each round has another scratch copy
					_ = encoder.Encode(after)
				}
			})
		}
		name := f.Address
		if f.Deposed != "" {
			name += " (deposed " + f.Deposed + ")"
		}
		all[name] = [sha256.Size]byte(hash.Sum(nil))
	}
	return all
}

// setsValues is false for a read too: a check's data source is in every plan, with whatever it has just fetched.
func setsValues(kind tfplan.Kind) bool {
	return kind != tfplan.KindDestroy && kind != tfplan.KindForget && kind != tfplan.KindRead
}

// differences visits the values that a change sets. It leaves out the rest, so
// that a computed counter or timestamp on a drifted object is not news each round.
func differences(before, after, unknown any, visit func(before, after any)) {
	if unknown == true || reflect.DeepEqual(before, after) {
		return
	}
	switch after := after.(type) {
	case map[string]any:
		if before, ok := before.(map[string]any); ok {
			unknown, _ := unknown.(map[string]any)
			keys := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
			slices.Sort(keys)
			for _, key := range slices.Compact(keys) {
				differences(before[key], after[key], unknown[key], visit)
			}
			return
		}
	case []any:
		if before, ok := before.([]any); ok && len(before) == len(after) {
			unknowns := make([]any, len(after))
			given, _ := unknown.([]any)
			copy(unknowns, given)
			for i := range after {
				differences(before[i], after[i], unknowns[i], visit)
			}
			return
		}
	}
	visit(before, after)
}

// since names the objects whose change is new, different or gone.
func (d digests) since(earlier digests) (added, changed, resolved []string) {
	for _, name := range slices.Sorted(maps.Keys(d)) {
		if was, ok := earlier[name]; !ok {
			added = append(added, name)
		} else if was != d[name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier)) {
		if _, ok := d[name]; !ok {
			resolved = append(resolved, name)
		}
	}
	return added, changed, resolved
}
