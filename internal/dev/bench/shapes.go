//go:build unix

package main

import (
	"fmt"
	"strings"
)

// shape is a kind of state that grows in one direction.
type shape struct {
	name string
	// size is the smaller of the two that are measured.
	size  int
	build func(s *sample)
}

var shapes = []shape{
	{"one-line", 1000, oneLine},
	{"dependencies", 100, manyDependencies},
	{"hub", 1000, hub},
	{"chain", 1000, chain},
	{"deep-modules", 500, deepModules},
	{"module-keys", 1000, moduleKeys},
	{"module-providers", 1000, moduleProviders},
	{"keys", 1000, manyKeys},
	{"deposed", 1000, manyDeposed},
	{"same-id", 1000, sameID},
	{"passwords", 1000, passwords},
	{"marks", 1000, manyMarks},
	{"map", 2000, wideMap},
	{"list", 1000, wideList},
	{"strings", 500, longStrings},
	{"outputs", 2000, manyOutputs},
	{"faults", 1000, manyFaults},
	{"v3", 1000, legacyResources},
	{"v3-modules", 1000, legacyModules},
	{"v3-set", 1000, legacySet},
}

func numbered(i int) string { return fmt.Sprintf("r%06d", i) }

// oneLine has plain resources, in a file with no line breaks.
func oneLine(s *sample) {
	s.compact = true
	for i := range s.size {
		s.add("", numbered(i), s.instance(object{"arn": "arn:aws:x:" + s.word(30), "tags": object{"Name": s.word(9)}}, anchor))
	}
}

// manyDependencies has resources that each depend on 300 others.
func manyDependencies(s *sample) {
	var shared []string
	for i := range 300 {
		name := fmt.Sprintf("base%03d", i)
		s.add("", name, s.instance(object{}))
		shared = append(shared, "aws_thing."+name)
	}
	s.instances = nil
	for i := range s.size {
		s.add("", numbered(i), s.instance(object{}, shared...))
	}
}

// hub has one resource that depends on all the others.
func hub(s *sample) {
	for i := range s.size {
		s.add("", numbered(i), s.instance(object{}))
	}
	dependencies := s.instances
	if s.later {
		dependencies = dependencies[s.size/2:]
	}
	s.add("", "zenith", s.instance(object{}, dependencies...))
}

// chain has resources that each depend on the one before, and each have a check result.
func chain(s *sample) {
	previous := anchor
	for i := range s.size {
		s.add("", numbered(i), s.instance(object{}, previous))
		previous = s.instances[i]
		results := []object{{"object_addr": previous, "status": "pass"}}
		s.checks = append(s.checks, object{"object_kind": "resource", "config_addr": previous, "status": "pass", "objects": results})
	}
}

// deepModules has eight levels of modules with for_each.
func deepModules(s *sample) {
	for i := range s.size / 2 {
		var steps, calls []string
		for level := range 8 {
			calls = append(calls, fmt.Sprintf("module.l%d", level))
			steps = append(steps, fmt.Sprintf(`module.l%d["k%d"]`, level, i>>(2*(7-level))&3))
		}
		addPair(s, strings.Join(steps, "."), strings.Join(calls, "."))
	}
}

// moduleKeys has one module with many instances.
func moduleKeys(s *sample) {
	for i := range s.size / 2 {
		addPair(s, fmt.Sprintf(`module.app["k%06d"]`, i), "module.app")
	}
}

func addPair(s *sample, module, call string) {
	s.add(module, "base", s.instance(object{}))
	s.add(module, "this", s.instance(object{}, call+".aws_thing.base"))
}

// moduleProviders has modules that each have a provider block.
func moduleProviders(s *sample) {
	for i := range s.size {
		module := "module." + numbered(i)
		s.add(module, "this", s.instance(object{})).Provider = module + "." + awsProvider
	}
}

// manyKeys has one resource with for_each.
func manyKeys(s *sample) {
	instances := make([]instance, s.size)
	for i := range instances {
		instances[i] = s.instance(object{}, anchor)
		instances[i].Key = numbered(i)
	}
	s.add("", "many", instances...)
}

// manyDeposed has one instance with many deposed objects.
func manyDeposed(s *sample) {
	instances := []instance{s.instance(object{})}
	for i := range s.size {
		deposed := s.instance(object{})
		deposed.Deposed = fmt.Sprintf("%08x", i)
		instances = append(instances, deposed)
	}
	s.add("", "many", instances...)
}

// sameID has resources that nothing tells apart.
func sameID(s *sample) {
	same := s.instance(object{})
	for i := range s.size {
		s.add("", numbered(i), same)
	}
}

// passwords has generated values, which are marked sensitive.
func passwords(s *sample) {
	for i := range s.size {
		password := s.instance(object{"result": s.word(32), "bcrypt_hash": s.word(60)})
		password.Attributes["id"] = "none"
		password.Marks = [][]object{mark("bcrypt_hash"), mark("result")}
		s.add("", numbered(i), password).Type = "random_password"
		s.instances[i] = "random_password." + numbered(i)
	}
}

// manyMarks has one map with a mark on each value.
func manyMarks(s *sample) {
	data := object{}
	labels := object{}
	holder := s.instance(object{"data": data, "labels": labels})
	for i := range s.size {
		data[numbered(i)] = s.changing(32)
		labels[numbered(i)] = s.word(20)
		holder.Marks = append(holder.Marks, mark("data", numbered(i)))
	}
	s.add("", "holder", holder)
}

// wideMap has one map, in which every value changes.
func wideMap(s *sample) {
	labels := object{}
	for i := range s.size {
		labels[numbered(i)] = s.changing(20)
	}
	s.add("", "holder", s.instance(object{"labels": labels}))
}

// wideList has one list of blocks. Later it has one more in every hundred, and another has changed.
func wideList(s *sample) {
	var rules []object
	for i := range s.size {
		rule := object{"cidr": fmt.Sprintf("10.%d.%d.%d/32", i>>16, i>>8&255, i&255), "description": s.word(12)}
		switch {
		case s.later && i%100 == 0:
			rules = append(rules, object{"cidr": "192.0.2.0/24", "description": numbered(i)})
		case s.later && i%100 == 50:
			rule["description"] = "changed"
		}
		rules = append(rules, rule)
	}
	s.add("", "holder", s.instance(object{"rule": rules}))
}

// longStrings has three objects, each with a YAML and a JSON string of size kilobytes.
func longStrings(s *sample) {
	for i := range 3 {
		var manifest, values strings.Builder
		for part := range s.size * 1000 / 130 {
			level := "info"
			if s.later && part%1000 == 7 {
				level = "warn"
			}
			fmt.Fprintf(&manifest, "---\napiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: cm-%s\ndata:\n  url: https://svc-%s.example.com:8443/x\n  level: %s\n",
				s.word(8), s.word(6), level)
			fmt.Fprintf(&values, `{"kind":"Deployment","name":%q,"env":[{"name":"LEVEL","value":%q},{"name":"SITE","value":%q}]},`,
				s.word(16), level, s.word(16))
		}
		s.add("", numbered(i), s.instance(object{"manifest": manifest.String(), "values": `{"items":[` + values.String() + `{}]}`}))
	}
}

// manyOutputs has outputs, of which half are sensitive.
func manyOutputs(s *sample) {
	s.add("", "holder", s.instance(object{}))
	for i := range s.size {
		s.outputs[numbered(i)] = object{"value": s.changing(32), "type": "string", "sensitive": i%2 == 1}
		s.outputNames = append(s.outputNames, "output."+numbered(i))
	}
}

// manyFaults stores each resource twice, with a malformed, a dangling and a circular dependency.
func manyFaults(s *sample) {
	s.damaged = true
	for i := range s.size / 2 {
		partner := "aws_thing." + numbered(i^1)
		faulty := s.instance(object{}, anchor+"[0]", "aws_gone."+numbered(i), partner)
		s.add("", numbered(i), faulty)
		s.add("", numbered(i), faulty)
	}
}

// legacyResources has resources of version 3 that depend on one with many instances.
func legacyResources(s *sample) {
	for i := range s.size / 2 {
		s.addLegacy("", fmt.Sprint("base.", i), object{"tags.%": "1", "tags.Name": s.word(8)})
	}
	for i := range s.size / 2 {
		s.addLegacy("", numbered(i), object{"tags.%": "1", "tags.Name": s.word(8)}, "aws_thing.base.*")
	}
}

// legacyModules has many modules of version 3, and as many resources that depend on one large module.
func legacyModules(s *sample) {
	for i := range s.size / 3 {
		s.addLegacy(numbered(i), "this", object{})
		s.addLegacy("network", fmt.Sprint("subnet.", i), object{})
		s.addLegacy("", numbered(i), object{}, "module.network")
	}
}

// legacySet has one flatmap with a set of blocks, whose hashes change.
func legacySet(s *sample) {
	attributes := object{"ingress.#": fmt.Sprint(s.size)}
	for i := range s.size {
		hash := s.random.Uint32()
		if s.later {
			hash = ^hash
		}
		prefix := fmt.Sprintf("ingress.%d.", hash)
		attributes[prefix+"from_port"] = fmt.Sprint(i)
		attributes[prefix+"cidr_blocks.#"] = "1"
		attributes[prefix+"cidr_blocks.0"] = "10.0.0.0/8"
	}
	s.addLegacy("", "holder", attributes)
}
