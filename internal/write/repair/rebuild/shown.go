package rebuild

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// What `show -json` prints. terraform-json's own types would round the numbers in a plan's prior state.
type (
	document struct {
		FormatVersion    string  `json:"format_version"`
		TerraformVersion string  `json:"terraform_version"`
		Values           *values `json:"values"`
		PriorState       *struct {
			Values *values `json:"values"`
		} `json:"prior_state"`
		ResourceChanges []objectChange    `json:"resource_changes"`
		ResourceDrift   []objectChange    `json:"resource_drift"`
		OutputChanges   map[string]change `json:"output_changes"`
	}
	values struct {
		Outputs    map[string]output `json:"outputs"`
		RootModule module            `json:"root_module"`
	}
	output struct {
		Value     any             `json:"value"`
		Type      json.RawMessage `json:"type"`
		Sensitive bool            `json:"sensitive"`
	}
	module struct {
		Resources    []*object `json:"resources"`
		ChildModules []module  `json:"child_modules"`
	}
	object struct {
		Address         string      `json:"address"`
		Provider        string      `json:"provider_name"`
		SchemaVersion   uint64      `json:"schema_version"`
		Values          attr.Object `json:"values"`
		Sensitive       any         `json:"sensitive_values"`
		DependsOn       []string    `json:"depends_on"`
		Tainted         bool        `json:"tainted"`
		Deposed         string      `json:"deposed_key"`
		IdentityVersion *uint64     `json:"identity_schema_version"`
		Identity        any         `json:"identity"`

		ref statefile.Ref
	}
	objectChange struct {
		Address string `json:"address"`
		Deposed string `json:"deposed"`
		Change  change `json:"change"`
	}
	change struct {
		Actions         tfjson.Actions `json:"actions"`
		Before          any            `json:"before"`
		BeforeSensitive any            `json:"before_sensitive"`
		Importing       any            `json:"importing"`
	}
)

// shown is the state that a document shows.
type shown struct {
	terraformVersion string
	objects          []*object // in order
	outputs          map[string]output
	// vanished are the objects that a plan's refresh did not find, and that its prior state therefore lacks.
	vanished []string
}

func readShown(data []byte) (*shown, error) {
	doc, err := decode(data)
	if err != nil {
		return nil, err
	}
	state := doc.Values
	if doc.PriorState != nil {
		state = doc.PriorState.Values
	}
	if state == nil {
		return nil, errNothingStored
	}
	s := &shown{terraformVersion: doc.TerraformVersion, outputs: state.Outputs}
	if err := s.addModule(state.RootModule); err != nil {
		return nil, err
	}
	slices.SortFunc(s.objects, func(a, b *object) int { return a.ref.Compare(b.ref) })
	for i, o := range s.objects {
		if i > 0 && o.ref == s.objects[i-1].ref {
			return nil, fmt.Errorf("it lists %s twice", o.ref)
		}
	}
	if doc.PriorState != nil {
		s.takeBackPlan(doc)
	}
	if len(s.objects)+len(s.outputs) == 0 {
		return nil, errNothingStored
	}
	return s, nil
}

func decode(data []byte) (*document, error) {
	text, err := textenc.MaxState.Text(data)
	if err != nil {
		return nil, err
	}
	doc := &document{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(doc)
	if misfit, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("its %s is not what `show -json` prints there", misfit.Field) // The error itself may quote a value.
	}
	if err != nil {
		return nil, err
	}
	major, _, _ := strings.Cut(doc.FormatVersion, ".")
	if major != "0" && major != "1" {
		return nil, fmt.Errorf("its format_version is %q, and only versions below 2 are known", doc.FormatVersion)
	}
	return doc, nil
}

func (s *shown) addModule(m module) error {
	for _, o := range m.Resources {
		if o == nil {
			return errors.New("it lists a resource that is null")
		}
		// Such a version also leaves the module and the key out of each address.
		if !strings.Contains(o.Provider, "/") {
			return fmt.Errorf("it gives no source for the provider of %s, as before Terraform 0.13; only a saved plan of such a version can be restored", o.Address)
		}
		addr, err := statefile.ParseAddr(o.Address)
		if err != nil || addr.IsModule() {
			return fmt.Errorf("%q is not the address of an instance", o.Address)
		}
		o.ref = statefile.Ref{Addr: addr, Deposed: o.Deposed}
		if o.Values == nil {
			return fmt.Errorf("it has no values for %s", o.ref)
		}
		s.objects = append(s.objects, o)
	}
	for _, child := range m.ChildModules {
		if err := s.addModule(child); err != nil {
			return err
		}
	}
	return nil
}

// takeBackPlan removes what planning put into the prior state: the objects that are yet to be imported, and the new outputs.
func (s *shown) takeBackPlan(plan *document) {
	importing := map[statefile.Ref]bool{}
	for _, c := range plan.ResourceChanges {
		addr, _ := statefile.ParseAddr(c.Address) // One that is damaged matches no object.
		ref := statefile.Ref{Addr: addr, Deposed: c.Deposed}
		importing[ref] = c.Change.Importing != nil
	}
	s.objects = slices.DeleteFunc(s.objects, func(o *object) bool { return importing[o.ref] })
	for _, c := range plan.ResourceDrift {
		if c.Change.Actions.Delete() {
			s.vanished = append(s.vanished, c.Address)
		}
	}

	if s.outputs == nil {
		s.outputs = map[string]output{}
	}
	for name, c := range plan.OutputChanges {
		proposed := s.outputs[name]
		stored := output{Value: c.Before, Sensitive: proposed.Sensitive || attr.AnyMarked(c.BeforeSensitive)}
		if fits(c.Before, proposed.Type) {
			stored.Type = proposed.Type
		}
		s.outputs[name] = stored
		if c.Before == nil {
			delete(s.outputs, name)
		}
	}
}
