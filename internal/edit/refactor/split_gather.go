package refactor

import (
	"maps"
	"slices"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

// isSupport reports a block that stands for no object, so that each root module can have its own copy.
func isSupport(b *block) bool {
	return slices.Contains([]string{"variable", "locals", "data", "ephemeral", "provider"}, b.syntax.Type)
}

// needs lists the supporting blocks that a block uses itself.
func (s *splitting) needs(b *block) (needed []*block) {
	keys := []string{}
	for _, r := range b.references {
		keys = append(keys, r.key)
	}
	for _, ref := range s.providersOf(b) {
		keys = append(keys, providerKey(ref))
	}
	for _, key := range keys {
		if target := s.from.first(key); target != nil && isSupport(target) {
			needed = append(needed, target)
		}
	}
	return needed
}

func (s *splitting) providersOf(b *block) []tfconfig.ProviderRef {
	if ref, isResource := b.provider(); isResource {
		return []tfconfig.ProviderRef{ref}
	}
	if b.syntax.Type != "module" {
		return nil
	}
	refs := slices.Collect(maps.Values(b.passedProviders()))
	for _, name := range s.inheritedProviders(b) {
		refs = append(refs, tfconfig.ProviderRef{Name: name})
	}
	return refs
}

// inheritedProviders names those that a module may use with no word in its block. Only its objects tell which it does.
func (s *splitting) inheritedProviders(call *block) (names []string) {
	candidates := []string{}
	if required, _ := s.from.requirements(); required != nil {
		candidates = slices.Collect(maps.Keys(required.Body.Attributes))
	}
	for _, b := range s.from.blocks {
		if b.syntax.Type == "provider" {
			candidates = append(candidates, b.syntax.Labels[0])
		}
	}
	return slices.DeleteFunc(candidates, func(name string) bool {
		isUsed := slices.ContainsFunc(s.Providers, func(source string) bool { return withoutHost(source) == s.from.sourceOf(name) })
		return s.travels[call] && !isUsed
	})
}

// reach returns the blocks that start accepts, with all the support that they need.
func (s *splitting) reach(start func(*block) bool) map[*block]bool {
	reached := map[*block]bool{}
	queue := slices.DeleteFunc(slices.Clone(s.from.blocks), func(b *block) bool { return !start(b) })
	for ; len(queue) > 0; queue = queue[1:] {
		if b := queue[0]; !reached[b] {
			reached[b] = true
			queue = append(queue, s.needs(b)...)
		}
	}
	return reached
}

// gather takes along the support that the moving blocks need. What nothing else needs leaves the source.
func (s *splitting) gather() {
	s.travels = s.reach(func(b *block) bool { return s.travels[b] })
	stillNeeded := s.reach(func(b *block) bool {
		// A variable stays, since -var fails without it. JSON may need anything that it mentions.
		return !s.travels[b] || b.syntax.Type == "variable" || (isSupport(b) && s.from.refuseJSON(b.key) != nil)
	})
	for b := range s.travels {
		isNamed := s.names[b.key] != ""
		// Stored data sources and orphans may still need a provider, so it goes only if it would close a circle.
		keepsProvider := b.syntax.Type == "provider" && !s.readsObjects(b)
		if isSupport(b) && !isNamed {
			s.leaves[b] = !stillNeeded[b] && !keepsProvider
		}
	}
	kept := s.reach(func(b *block) bool { return !s.leaves[b] })
	for b := range kept {
		if isSupport(b) && s.names[b.key] == "" {
			s.leaves[b] = false
		}
	}
}

// readsObjects reports a block that reads a moving one, itself or through its support.
func (s *splitting) readsObjects(reader *block) bool {
	for b := range s.reach(func(b *block) bool { return b == reader }) {
		if slices.ContainsFunc(b.references, func(r *reference) bool { return s.names[r.key] != "" }) {
			return true
		}
	}
	return false
}

func (s *splitting) takeOutputs() {
	for _, b := range s.from.blocks {
		if b.syntax.Type == "output" && s.readsObjects(b) {
			s.travels[b] = true
			s.leaves[b] = true
			s.to.taken[b.key] = true
			s.result.MovedOutputs = append(s.result.MovedOutputs, b.syntax.Labels[0])
		}
	}
}
