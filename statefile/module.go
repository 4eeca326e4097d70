package statefile

import (
	"cmp"
	"strings"
)

// Module is a module instance as Terraform spells it, such as `module.a["k"].module.b`.
// The root is "". Get one from ParseAddr or Child, so that equal modules are equal strings.
type Module string

// ModuleStep is one call on the way to a module instance.
type ModuleStep struct {
	Name string
	Key  Key
}

// Child returns an instance of a module that m calls.
func (m Module) Child(name string, key Key) Module {
	if m != "" {
		m += "."
	}
	return m + "module." + Module(name+key.String())
}

// Steps returns the calls from the root to m.
func (m Module) Steps() []ModuleStep { return m.appendSteps(nil) }

func (m Module) appendSteps(steps []ModuleStep) []ModuleStep {
	for s := (scanner{rest: string(m)}); s.take("module."); s.take(".") {
		steps = append(steps, ModuleStep{s.name(), s.key()})
	}
	return steps
}

// Config returns m without keys.
func (m Module) Config() Module {
	if !strings.Contains(string(m), "[") {
		return m
	}
	var config Module
	for _, step := range m.Steps() {
		config = config.Child(step.Name, Key{})
	}
	return config
}

// Contains reports whether other is m or lies below it. A last step with no key stands for all its instances.
func (m Module) Contains(other Module) bool {
	rest, ok := strings.CutPrefix(string(other), string(m))
	return ok && (m == "" || rest == "" || rest[0] == '.' || rest[0] == '[')
}

// containers returns every module that Contains m: the root, and each call and instance on the way.
func (m Module) containers() []Module {
	all := []Module{""}
	for s := (scanner{rest: string(m)}); s.take("module."); s.take(".") {
		s.name()
		all = append(all, m[:len(m)-len(s.rest)])
		if !s.key().IsZero() {
			all = append(all, m[:len(m)-len(s.rest)])
		}
	}
	return all
}

func (m Module) compare(other Module) int {
	var bufferA, bufferB [8]ModuleStep
	start := m.sharedSteps(other)
	a := m[start:].appendSteps(bufferA[:0])
	b := other[start:].appendSteps(bufferB[:0])
	if len(a) != len(b) {
		return cmp.Compare(len(a), len(b))
	}
	for i := range a {
		if order := cmp.Or(strings.Compare(a[i].Name, b[i].Name), a[i].Key.compare(b[i].Key)); order != 0 {
			return order
		}
	}
	return strings.Compare(string(m), string(other))
}

// sharedSteps returns the length of some leading steps that two modules share, which need not be parsed to compare them.
func (m Module) sharedSteps(other Module) int {
	length := 0
	for length < min(len(m), len(other)) && m[length] == other[length] {
		length++
	}
	keyEnd := strings.LastIndex(string(m[:length]), "].")
	if keyEnd < 0 {
		return 0
	}
	shared := string(m[:keyEnd+len("].")])
	mayEndInsideKey := strings.Contains(shared, `\`) || strings.Count(shared, `"`)%2 == 1
	if mayEndInsideKey {
		return 0
	}
	return len(shared)
}
