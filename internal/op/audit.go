package op

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// audit collects what Terraform would refuse in a state, or drop from it without a word.
type audit struct {
	where  string
	faults []auditFault
}

type auditFault struct{ where, text string }

func (a *audit) report(format string, args ...any) {
	a.faults = append(a.faults, auditFault{a.where, fmt.Sprintf(format, args...)})
}

// since leaves out the faults that were there before, wherever they have moved: an edit need not cure them.
func (a *audit) since(before audit) (added []auditFault) {
	unmoved, moved := map[auditFault]int{}, map[string]int{}
	for _, fault := range before.faults {
		unmoved[fault]++
		moved[fault.text]++
	}
	for _, fault := range a.faults {
		if unmoved[fault]--; unmoved[fault] >= 0 {
			moved[fault.text]--
		} else {
			added = append(added, fault)
		}
	}
	return slices.DeleteFunc(added, func(fault auditFault) bool { moved[fault.text]--; return moved[fault.text] >= 0 })
}

// fieldKinds gives the fields of one level of the format. Absent allows any kind.
type fieldKinds map[string]jsonspan.Kind

const (
	anyKind, boolKind, numberKind     = jsonspan.Absent, jsonspan.Bool, jsonspan.Number
	stringKind, arrayKind, objectKind = jsonspan.String, jsonspan.Array, jsonspan.Object
)

var (
	stateFields = fieldKinds{
		"version": numberKind, "terraform_version": stringKind, "serial": numberKind, "lineage": stringKind,
		"outputs": objectKind, "resources": arrayKind, "check_results": arrayKind,
	}
	outputFields   = fieldKinds{"value": anyKind, "type": anyKind, "sensitive": boolKind, "deprecated": stringKind}
	resourceFields = fieldKinds{
		"module": stringKind, "mode": stringKind, "type": stringKind, "name": stringKind, "each": stringKind, "provider": stringKind, "instances": arrayKind,
	}
	instanceFields = fieldKinds{
		"index_key": anyKind, "status": stringKind, "deposed": stringKind, "provider": stringKind, "schema_version": numberKind,
		"attributes": objectKind, "attributes_flat": objectKind, marksField: arrayKind, "identity_schema_version": numberKind,
		"identity": objectKind, "private": stringKind, "dependencies": arrayKind, "depends_on": arrayKind,
		"create_before_destroy": boolKind, "skip_destroy": boolKind,
	}
	legacyStateFields = fieldKinds{
		"version": numberKind, "terraform_version": stringKind, "serial": numberKind, "lineage": stringKind,
		"remote": objectKind, "backend": objectKind, "modules": arrayKind,
	}
	legacyModuleFields   = fieldKinds{"path": arrayKind, "outputs": objectKind, "resources": objectKind, "depends_on": arrayKind}
	legacyResourceFields = fieldKinds{
		"type": stringKind, "depends_on": arrayKind, "primary": objectKind, "tainted": arrayKind, "deposed": arrayKind, "provider": stringKind,
	}
	legacyObjectFields = fieldKinds{"id": stringKind, "attributes": objectKind, "meta": objectKind, "tainted": boolKind}

	providerAddress = regexp.MustCompile(`^(module\.[^.\[]+\.)*provider(\["[^"/]+(/[^"/]+){0,2}"\]|\.[\pL_][\pL\d_-]*)(\.[\pL_][\pL\d_-]*(\[.+\])?)?$`)
	toolVersion     = regexp.MustCompile(`^(v?\d+(\.\d+)*([-+]?[\w.+~-]+)?)?$`)
)

func (a *audit) level(v jsonspan.Value, known fieldKinds) {
	seen := map[string]bool{}
	for spelled, value := range v.Members() {
		name := strings.ToLower(spelled)
		switch kind, ok := known[name]; {
		case !ok:
			a.report("Terraform would drop the unknown field %q%s", spelled, nearestNames(name, slices.Sorted(maps.Keys(known))))
		case seen[name]:
			a.report("%s is given twice, and Terraform would read only the last", name)
		case kind != anyKind && !value.IsNull() && value.Kind() != kind:
			a.report("%s must be %s, not %s", name, kind, value.Kind())
		}
		seen[name] = true
	}
}

// frame audits all of a state but its objects.
func (a *audit) frame(state *statefile.State, doc jsonspan.Value) {
	a.where = "the state"
	if !toolVersion.MatchString(state.TerraformVersion()) {
		a.report("terraform_version is not a version number")
	}
	if state.Version() < 4 {
		a.legacyFrame(doc, state.Version())
		return
	}
	a.level(doc, stateFields)
	for name, output := range doc.Field("outputs").Members() {
		a.where = "output." + name
		a.level(output, outputFields)
		if t, ok := decodeType(output.Field("type")); !ok || output.Field("value") == nil {
			a.report("it needs a value and a valid type")
		} else if _, err := conform(output.Field("value"), t, statefile.Path{valueStep}, true); err != nil {
			a.report("by its type, %v", err)
		}
	}
	seen := map[string]bool{}
	for resource := range doc.Field("resources").Elements() {
		a.where = strings.TrimPrefix(resource.Field("module").Str()+"."+resource.Field("type").Str()+"."+resource.Field("name").Str(), ".")
		a.level(resource, resourceFields)
		if key := resource.Field("mode").Str() + " " + a.where; seen[key] {
			a.report("the resource is listed twice")
		} else {
			seen[key] = true
		}
		if provider := resource.Field("provider").Str(); !providerAddress.MatchString(provider) && (provider != "" || resource.Field("instances").Index(0).Field("provider") == nil) {
			a.report(`%q is not a provider address, such as provider["registry.terraform.io/hashicorp/aws"]`, provider)
		}
	}
}

func (a *audit) legacyFrame(doc jsonspan.Value, version int) {
	a.level(doc, legacyStateFields)
	for module := range doc.Field("modules").Elements() {
		a.where = "the module " + strings.Join(module.Field("path").Strings(), ".")
		a.level(module, legacyModuleFields)
		for name, output := range module.Field("outputs").Members() {
			if version == 1 && output.Kind() != stringKind || version > 1 && output.Field("value") == nil {
				a.report("the output %s has no value in the form of version %d", name, version)
			}
			a.level(output, outputFields)
		}
		for key, resource := range module.Field("resources").Members() {
			a.where = key
			a.level(resource, legacyResourceFields)
			for dependency := range resource.Field("depends_on").Elements() {
				if dependency.Kind() != stringKind {
					a.report("depends_on must hold only strings")
				}
			}
		}
	}
}
