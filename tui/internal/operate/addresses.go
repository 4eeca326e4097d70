package operate

import (
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
)

// storedAddresses lists each module, resource and instance.
func storedAddresses(state *statefile.State) (addresses []string) {
	var last statefile.Addr
	for _, o := range state.Objects() {
		addr := o.Addr()
		if addr.Module != last.Module {
			var module statefile.Module
			for _, step := range addr.Module.Steps() {
				addresses = append(addresses, string(module.Child(step.Name, statefile.Key{})))
				module = module.Child(step.Name, step.Key)
				addresses = append(addresses, string(module))
			}
		}
		if addr.Resource() != last.Resource() {
			addresses = append(addresses, addr.Resource().String())
		}
		addresses = append(addresses, addr.String())
		last = addr
	}
	return distinct(addresses)
}

// configuration is nil where there is none, or it is being edited and does not parse. It only helps to complete.
func configuration(s *stage.Stage) *tfconfig.Config {
	if s.Target.RootDir == "" {
		return nil
	}
	config, err := tfconfig.Load(s.Target.ModuleDir(), true)
	if err != nil {
		return nil
	}
	return config
}

// vacantAddresses lists the resource and module blocks that have no object yet.
func vacantAddresses(s *stage.Stage) (vacant []string) {
	config := configuration(s)
	if config == nil {
		return nil
	}
	var walk func(path []string, prefix string)
	walk = func(path []string, prefix string) {
		const deepest = 8 // A module may call itself.
		module, err := config.Module(path)
		if err != nil || len(path) > deepest {
			return
		}
		for _, name := range slices.Sorted(maps.Keys(module.Resources)) {
			vacant = append(vacant, prefix+name)
		}
		for _, name := range module.Calls() {
			vacant = append(vacant, prefix+"module."+name)
			walk(append(slices.Clip(path), name), prefix+"module."+name+".")
		}
	}
	walk(nil, "")
	taken := map[statefile.Addr]bool{}
	for _, o := range s.Working.Objects() {
		taken[o.Addr().Config()] = true
	}
	return slices.DeleteFunc(vacant, func(address string) bool {
		addr, err := statefile.ParseAddr(address)
		return err != nil || taken[addr] || (addr.IsModule() && len(s.Working.Select(addr)) > 0)
	})
}

// ofKind keeps the addresses that source could take: modules for a module, and otherwise resources of its type.
func ofKind(addresses []string, source string) []string {
	from, err := statefile.ParseAddr(source)
	return slices.DeleteFunc(slices.Clone(addresses), func(address string) bool {
		to, _ := statefile.ParseAddr(address) // They have been parsed.
		return err != nil || to.Type != from.Type || to.Mode != from.Mode
	})
}

// commonPattern puts a star for the words in which addresses differ.
func commonPattern(addresses []string) string {
	prefix := commonPrefix(addresses)
	suffix := addresses[0][len(prefix):]
	for _, address := range addresses {
		for !strings.HasSuffix(address[len(prefix):], suffix) {
			_, size := utf8.DecodeRuneInString(suffix)
			suffix = suffix[size:]
		}
	}
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	prefix = strings.TrimRightFunc(prefix, inWord)
	suffix = strings.TrimLeftFunc(suffix, inWord)
	if _, err := statefile.ParseAddr(prefix + "*" + suffix); err == nil { // Inside a key, one star stands for itself.
		return prefix + "**" + suffix
	}
	return prefix + "*" + suffix
}
