package upgrade

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const modernise = "upgrade reads the configuration that the new Terraform will run, so bring that up to date first, or convert the state alone with --state FILE --verify=off"

// readConfig also reads the scratch copy, which has the modules that the user's directory may lack.
func (u *upgrader) readConfig(ctx context.Context) error {
	dirs := []string{u.RootDir}
	openTofu := false
	if u.Runner != nil {
		binary, err := u.Runner.Binary(ctx)
		if err != nil {
			return fmt.Errorf("%w\n--verify=off upgrades without running it", err)
		}
		if !binary.AtLeast("0.13.0") {
			return fmt.Errorf("%s cannot read an upgraded state; name the Terraform or OpenTofu that you are moving to with --terraform", binary)
		}
		openTofu = binary.OpenTofu
		if config, err := tfconfig.Load(u.RootDir, openTofu); err == nil && u.isInstalled(config, nil) {
			u.configs = append(u.configs, config)
			return nil
		}
		scratch, err := u.Runner.Install(ctx)
		if err != nil {
			return fmt.Errorf("%w\n%s", err, installAdvice(u.RootDir))
		}
		dirs = append(dirs, scratch)
	}
	for _, dir := range dirs {
		config, err := tfconfig.Load(dir, openTofu)
		if err != nil {
			return fmt.Errorf("%w\n%s", err, modernise)
		}
		u.configs = append(u.configs, config)
	}
	return nil
}

// isInstalled reports whether a current init has left the module at path, those that it calls, and the providers of them all.
func (u *upgrader) isInstalled(config *tfconfig.Config, path []string) bool {
	module, err := config.Module(path)
	if err != nil {
		return false
	}
	for _, ref := range module.ProviderRefs() {
		required, err := module.Provider(ref)
		if err != nil || !u.Runner.HasProvider(required.Source) {
			return false
		}
	}
	return !slices.ContainsFunc(module.Calls(), func(call string) bool { return !u.isInstalled(config, slices.Concat(path, []string{call})) })
}

// installAdvice names the record of an old `init -plugin-dir`, which hides every current provider.
func installAdvice(rootDir string) string {
	record := filepath.Join(rootDir, ".terraform", "plugin_path")
	if _, err := os.Stat(record); err != nil {
		return modernise
	}
	return fmt.Sprintf("If a provider was not found: %s limits the search to the -plugin-dir of an earlier init; delete it, and upgrade again\nOtherwise: %s", record, modernise)
}

// module returns nil for one that the configuration does not have.
func (u *upgrader) module(addr statefile.Module) *tfconfig.Module {
	var path []string
	for _, step := range addr.Steps() {
		path = append(path, step.Name)
	}
	for _, config := range u.configs {
		if module, err := config.Module(path); err == nil {
			return module
		}
	}
	return nil
}

// configuredProvider gives a configured resource the provider that its block leads to. Any other keeps its
// provider block, even one that is gone, since another may point at another account; only its source is looked up.
func (u *upgrader) configuredProvider(addr statefile.Addr, stored string) string {
	old, err := provideraddr.Stored(stored, addr.Type)
	if err != nil || !old.IsLegacy() {
		return ""
	}
	ref := tfconfig.ProviderRef{Name: old.Name}
	module := u.module(addr.Module)
	var block *tfconfig.Resource
	if module != nil {
		block = module.Resources[addr.Type+"."+addr.Name]
	} else {
		module = u.configs[0].Root
	}
	if block != nil {
		ref = block.Provider
	}
	found, err := module.Provider(ref)
	// The default is no statement of the configuration's, so a given source wins over it.
	isDefault := found.Source == "hashicorp/"+old.Name
	if err != nil || (isDefault && (block == nil || u.Sources[old.Name] != "")) {
		return ""
	}
	address, err := provideraddr.Parse(found.Source)
	if err != nil {
		return ""
	}
	if address.Namespace == "" {
		address.Namespace = "hashicorp"
	}
	address.Module = old.Module
	address.Alias = old.Alias
	if block != nil && !found.Ref.Keyed {
		address.Module = string(found.Home())
		address.Alias = found.Ref.Alias
	}
	text, _ := address.Format(4) // Only older versions refuse an address.
	note := statefile.UpgradeNote{Text: fmt.Sprintf("%s becomes %s, from the configuration.", old, text)}
	if !slices.Contains(u.notes, note) {
		u.notes = append(u.notes, note)
	}
	return text
}

// renameDigits follows the one rename that every configuration had to make: a prefix before a leading digit.
func (u *upgrader) renameDigits(e *statefile.Editor) error {
	var moves []statefile.Move
	for _, o := range u.state.Objects() {
		to := o.Ref()
		to.Addr.Module = ""
		for _, step := range o.Addr().Module.Steps() {
			parent := to.Addr.Module
			if module := u.module(parent); module != nil && startsWithDigit(step.Name) {
				step.Name = u.successor(step.Name, module.Calls(), func(name string) statefile.Addr {
					return statefile.Addr{Module: parent.Child(name, step.Key)}
				})
			}
			to.Addr.Module = parent.Child(step.Name, step.Key)
		}
		if module := u.module(to.Addr.Module); module != nil && to.Addr.Mode == statefile.Managed && startsWithDigit(to.Addr.Name) {
			var names []string
			for key := range module.Resources {
				if name, sameType := strings.CutPrefix(key, to.Addr.Type+"."); sameType {
					names = append(names, name)
				}
			}
			to.Addr.Name = u.successor(to.Addr.Name, names, func(name string) statefile.Addr {
				sibling := o.Addr().Resource()
				sibling.Name = name
				return sibling
			})
		}
		if u.Runner != nil && to.Addr.Mode == statefile.Managed && startsWithDigit(to.Addr.Name) {
			return fmt.Errorf("the name of %s starts with a digit, and no one block plainly took its place; rename it with `tfsurgeon mv --verify=off`, and upgrade again", o.Addr())
		}
		if to != o.Ref() {
			moves = append(moves, statefile.Move{From: o.Ref(), To: to})
			u.note(change{o.Addr(), to.Addr}, "Renamed as in the configuration, since a name cannot start with a digit")
		}
	}
	return e.Move(moves...)
}

// successor is the one free name that is old behind a prefix with no digit at its end, or else old.
func (u *upgrader) successor(old string, names []string, addrOf func(string) statefile.Addr) string {
	names = slices.DeleteFunc(names, func(name string) bool {
		prefix, ok := strings.CutSuffix(name, old)
		return !ok || prefix == "" || startsWithDigit(prefix[len(prefix)-1:]) || len(u.state.Select(addrOf(name))) > 0
	})
	if len(names) == 1 {
		return names[0]
	}
	return old
}

func startsWithDigit(name string) bool { return name != "" && '0' <= name[0] && name[0] <= '9' }

// change is a move, as the subject of a note.
type change struct{ from, to statefile.Addr }

func (c change) String() string { return c.from.String() + " -> " + c.to.String() }
