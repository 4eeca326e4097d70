//go:build unix

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
)

const (
	lineage     = "00000000-0000-4000-8000-000000000001"
	awsProvider = `provider["registry.terraform.io/hashicorp/aws"]`
	// anchor is a small object that every shape has beside its own.
	anchor = "aws_instance.anchor"
)

// object is a JSON object.
type object = map[string]any

type resource struct {
	Module    string     `json:"module,omitempty"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []instance `json:"instances"`
}

type instance struct {
	Key           any        `json:"index_key,omitempty"` // a number or a string
	Deposed       string     `json:"deposed,omitempty"`
	SchemaVersion int        `json:"schema_version"`
	Attributes    object     `json:"attributes"`
	Marks         [][]object `json:"sensitive_attributes,omitempty"`
	Dependencies  []string   `json:"dependencies,omitempty"`
}

// sample is one state of a shape. It is the same on every run.
type sample struct {
	size int
	// later makes the state's next version, in which the shape's bulk has changed.
	later   bool
	compact bool
	// damaged means that it must be repaired before other commands take it.
	damaged bool
	random  *rand.Rand

	resources []resource
	outputs   object
	checks    []object
	// modules makes the state one of version 3. It has the resources of each by its name, which is "" for the root.
	modules map[string]object

	// instances and outputNames are what commands can name.
	instances, outputNames []string
}

func newSample(size int, later bool) *sample {
	return &sample{size: size, later: later, random: rand.New(rand.NewPCG(1, 2)), outputs: object{}}
}

func (s *sample) word(length int) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	word := make([]byte, length)
	for i := range word {
		word[i] = letters[s.random.IntN(len(letters))]
	}
	return string(word)
}

// changing is a word that differs in the later version.
func (s *sample) changing(length int) string {
	if s.later {
		return s.word(length) + "2"
	}
	return s.word(length)
}

// instance adds an ID and a note to the attributes.
func (s *sample) instance(attributes object, dependencies ...string) instance {
	attributes["id"] = "id-" + s.word(17)
	attributes["note"] = s.changing(4)
	return instance{Attributes: attributes, Dependencies: dependencies}
}

// add adds a resource of the type aws_thing.
func (s *sample) add(module, name string, instances ...instance) *resource {
	s.resources = append(s.resources, resource{module, "managed", "aws_thing", name, awsProvider, instances})
	for _, added := range instances {
		address := inModule(module, "aws_thing."+name)
		if added.Key != nil {
			address += fmt.Sprintf("[%#v]", added.Key)
		}
		if added.Deposed == "" {
			s.instances = append(s.instances, address)
		}
	}
	return &s.resources[len(s.resources)-1]
}

// addLegacy adds an instance of version 3. Its name may end in an index, as in "web.0".
func (s *sample) addLegacy(module, name string, attributes object, dependsOn ...string) {
	if s.modules == nil {
		s.modules = map[string]object{"": {anchor: legacyEntry("aws_instance", object{"id": "i-1", "note": "n"}, nil)}}
	}
	if s.modules[module] == nil {
		s.modules[module] = object{}
	}
	s.modules[module]["aws_thing."+name] = legacyEntry("aws_thing", s.instance(attributes).Attributes, dependsOn)

	if resource, index, counted := strings.Cut(name, "."); counted {
		name = resource + "[" + index + "]"
	}
	if module != "" {
		module = "module." + module
	}
	s.instances = append(s.instances, inModule(module, "aws_thing."+name))
}

func legacyEntry(resourceType string, attributes object, dependsOn []string) object {
	primary := object{"id": attributes["id"], "attributes": attributes, "meta": object{}, "tainted": false}
	return object{"type": resourceType, "depends_on": append([]string{}, dependsOn...), "primary": primary, "provider": "provider.aws"}
}

func inModule(module, address string) string {
	if module == "" {
		return address
	}
	return module + "." + address
}

// mark is the sensitivity mark of an attribute, or of one key in it.
func mark(attribute string, keys ...string) []object {
	steps := []object{{"type": "get_attr", "value": attribute}}
	for _, key := range keys {
		steps = append(steps, object{"type": "index", "value": object{"value": key, "type": "string"}})
	}
	return steps
}

func (s *sample) document() object {
	state := object{"version": 4, "terraform_version": "1.15.5", "serial": 1, "lineage": lineage}
	if s.later {
		state["serial"] = 2
	}
	if s.modules == nil {
		first := resource{"", "managed", "aws_instance", "anchor", awsProvider, []instance{{Attributes: object{"id": "i-1", "note": "n"}}}}
		state["resources"] = append([]resource{first}, s.resources...)
		state["outputs"] = s.outputs
		state["check_results"] = s.checks
		return state
	}
	var modules []object
	for _, name := range slices.Sorted(maps.Keys(s.modules)) {
		path := strings.Fields("root " + name)
		modules = append(modules, object{"path": path, "outputs": object{}, "resources": s.modules[name]})
	}
	state["version"] = 3
	state["terraform_version"] = "0.11.14"
	state["modules"] = modules
	return state
}

func (s *sample) write(path string) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	if !s.compact {
		encoder.SetIndent("", "  ")
	}
	if err := encoder.Encode(s.document()); err != nil {
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o600)
}
