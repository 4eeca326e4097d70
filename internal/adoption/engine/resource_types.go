package engine

import "context"

// resourceTypes names every type of the providers whose objects get a generated block.
func (b *batch) resourceTypes(ctx context.Context) []string {
	var all []string
	seen := map[string]bool{}
	for _, o := range b.active() {
		if !o.generated() || seen[o.provider.Source] {
			continue
		}
		seen[o.provider.Source] = true
		types, _ := b.runner.ResourceTypes(ctx, o.provider.Source) // The object's own schema came from the same cache.
		all = append(all, types...)
	}
	return all
}
