package txn

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	tfaddr "github.com/hashicorp/terraform-registry-address"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func (in *inspection) current(root jsonspan.Value) {
	in.record("the state", root, "resources")
	in.outputs(root.Field("outputs"))
	in.checkResults(root.Field("check_results"))
	for resource := range root.Field("resources").Elements() {
		where := statefile.Addr{
			Module: statefile.Module(resource.Field("module").Str()), Mode: statefile.Mode(resource.Field("mode").Str()),
			Type: resource.Field("type").Str(), Name: resource.Field("name").Str(),
		}.String()
		in.record(where, resource, "instances")
		in.decode(where+": each", resource.Field("each"), new(string))
		in.provider(where, resource)
		for instance := range resource.Field("instances").Elements() {
			if key := instance.Field("index_key"); key.IsNull() {
				in.instance(where, instance)
			} else {
				in.instance(where+"["+string(key)+"]", instance)
			}
		}
	}
}

// The source or a name from before Terraform 0.13, and OpenTofu's instance key.
var providerAddress = regexp.MustCompile(`^(?:module\.[\pL_][\pL\pN_-]*\.)*provider(?:\["([^"]+)"\]|\.[\pL_][\w-]*)(?:\.[\pL_][\pL\pN_-]*(\[.+\])?)?$`)

func validProvider(address string, keyed bool) bool {
	m := providerAddress.FindStringSubmatch(address)
	if m == nil || m[2] != "" && !keyed {
		return false
	}
	_, err := tfaddr.ParseProviderSource(m[1])
	return m[1] == "" || err == nil
}

func (in *inspection) provider(where string, resource jsonspan.Value) {
	address, keyed := resource.Field("provider").Str(), false
	if address == "" {
		for instance := range resource.Field("instances").Elements() {
			if address, keyed = instance.Field("provider").Str(), true; !validProvider(address, keyed) {
				break
			}
		}
	}
	switch {
	case address == "":
		in.fail(`%s has no "provider"`, where)
	case !validProvider(address, keyed):
		in.fail(`%s: the provider %s is not of the form provider["HOST/NAMESPACE/NAME"]`, where, address)
	case keyed && !strings.Contains(address, `"registry.opentofu.org/`):
		in.dialect = append(in.dialect, where+" has a provider for each instance, which only OpenTofu reads")
	}
}

func (in *inspection) instance(where string, instance jsonspan.Value) {
	const deposedKeyLength = 8
	in.record(where, instance, "attributes", "attributes_flat")
	var fields struct {
		Status                string            `json:"status"`
		Deposed               string            `json:"deposed"`
		SchemaVersion         uint64            `json:"schema_version"`
		IdentitySchemaVersion uint64            `json:"identity_schema_version"`
		Flat                  map[string]string `json:"attributes_flat"`
		Private               []byte            `json:"private"`
		Dependencies          []string          `json:"dependencies"`
		CreateBeforeDestroy   bool              `json:"create_before_destroy"`
		Sensitive             [][]pathStep      `json:"sensitive_attributes"`
	}
	if !in.decode(where, instance, &fields) {
		return
	}
	if attributes := instance.Field("attributes"); attributes != nil && attributes.Kind() != jsonspan.Object && fields.Flat == nil {
		in.fail(`%s: "attributes" is %s, not an object`, where, attributes.Kind())
	}
	if fields.Status != "" && fields.Status != "tainted" {
		in.fail(`%s: the status is %q, and can only be "tainted"`, where, fields.Status)
	}
	if fields.Deposed != "" && len(fields.Deposed) != deposedKeyLength {
		in.fail("%s: the deposed key %q does not have %d characters", where, fields.Deposed, deposedKeyLength)
	}
	for _, dependency := range fields.Dependencies {
		if addr, err := statefile.ParseAddr(dependency); err != nil || addr.IsModule() || !addr.Key.IsZero() {
			in.fail("%s: the dependency %q is not the address of a whole resource", where, dependency)
		}
	}
	if slices.ContainsFunc(slices.Concat(fields.Sensitive...), pathStep.invalid) {
		in.fail(`%s: a path in "sensitive_attributes" is malformed`, where)
	}
}

type pathStep struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

func (s pathStep) invalid() bool {
	if s.Type == "index" {
		_, err := ctyjson.Unmarshal(s.Value, cty.DynamicPseudoType)
		return err != nil
	}
	return s.Type != "get_attr" || jsonspan.Value(s.Value).Kind() != jsonspan.String
}

func (in *inspection) outputs(stored jsonspan.Value) {
	var outputs map[string]struct {
		Value     json.RawMessage `json:"value"`
		Type      json.RawMessage `json:"type"`
		Sensitive bool            `json:"sensitive"`
	}
	if !in.decode("outputs", stored, &outputs) {
		return
	}
	for _, member := range stored.SortedMembers() {
		if output := outputs[member.Key]; !fitsType(output.Value, output.Type) {
			in.fail(`output.%s lacks a valid "type", or a "value" of that type`, member.Key)
		}
	}
}

func fitsType(value, constraint []byte) (fits bool) {
	defer func() { fits = recover() == nil && fits }() // cty panics on some malformed types
	valueType, err := ctyjson.UnmarshalType(constraint)
	if err == nil {
		_, err = ctyjson.Unmarshal(value, valueType)
	}
	return err == nil
}

func (in *inspection) checkResults(stored jsonspan.Value) {
	var results []struct {
		Kind    string `json:"object_kind"`
		Address string `json:"config_addr"`
		Status  string `json:"status"`
		Objects []struct {
			Address  string   `json:"object_addr"`
			Status   string   `json:"status"`
			Messages []string `json:"failure_messages"`
		} `json:"objects"`
	}
	in.decode("check_results", stored, &results)
	for _, result := range results {
		addresses := []string{result.Address}
		for _, object := range result.Objects {
			addresses = append(addresses, object.Address)
		}
		for _, address := range addresses {
			if addr, err := statefile.ParseAddr(address); result.Kind == "resource" && (err != nil || addr.IsModule()) {
				in.fail("check_results: %q is not the address of a resource", address)
			}
		}
	}
}
