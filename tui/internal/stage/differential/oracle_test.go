package differential

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// plan is what `terraform show -json` prints, as far as the oracle reads it. It shares no code with the product.
type plan struct {
	failed    bool
	Resources []struct {
		Address string
		Change  change
	} `json:"resource_changes"`
	Outputs map[string]change `json:"output_changes"`
	Checks  []struct {
		Address struct {
			Name string `json:"to_display"`
		}
		Status string
	}
}

type change struct {
	Actions       []string
	Before, After any
	Unknown       any `json:"after_unknown"`
}

func (c change) does() string { return strings.Join(c.Actions, " ") }

func (c change) id() any { return part(c.Before, "id") }

func part(value any, key string) any {
	members, _ := value.(map[string]any)
	return members[key]
}

func parsePlan(text string) (p plan, err error) {
	err = json.Unmarshal([]byte(text), &p)
	return p, err
}

// harm says how the plan after is worse than the plan before, or returns "".
func harm(before, after plan) string {
	if after.failed {
		return "the plan fails"
	}
	seen := map[any]string{}
	for _, now := range after.Resources {
		if other, shared := seen[now.Change.id()]; shared && now.Change.id() != nil {
			return other + " and " + now.Address + " have one ID"
		}
		seen[now.Change.id()] = now.Address
	}
	for _, now := range after.Resources {
		if now.Change.does() == "no-op" || now.Change.does() == "forget" {
			continue
		}
		if !before.plans(now.Address, now.Change) {
			return fmt.Sprintf("%s %s is new, or has other values", now.Change.does(), now.Address)
		}
		if original := before.original(now.Change, after); now.Change.does() == "create" && original != "" {
			return now.Address + " is a second " + original
		}
	}
	for name, now := range after.Outputs {
		if was := before.Outputs[name]; now.does() != "no-op" && !foresees(was.After, was.Unknown, now.After, now.Unknown) {
			return "output " + name + " takes another value"
		}
	}
	for _, check := range after.Checks {
		if check.Status == "fail" && !slices.Contains(before.Checks, check) {
			return check.Address.Name + " newly fails"
		}
	}
	return ""
}

// plans reports whether p does as much to the same object: that with the same ID or, for a create, the same address.
func (p plan) plans(address string, now change) bool {
	for _, was := range p.Resources {
		sameObject := was.Change.id() == now.id() && (now.id() != nil || was.Address == address)
		asMuch := was.Change.does() == now.does() || (was.Change.does() == "delete create" && now.does() == "update")
		if sameObject && asMuch {
			return foresees(was.Change.After, was.Change.Unknown, now.After, now.Unknown)
		}
	}
	return false
}

// original is the object that p destroyed, that after leaves standing but unmanaged, and that create makes again.
func (p plan) original(create change, after plan) string {
	for _, was := range p.Resources {
		managed := false
		for _, now := range after.Resources {
			managed = managed || (now.Change.id() == was.Change.id() && now.Change.does() != "forget")
		}
		stored, planned := part(was.Change.Before, "input"), part(create.After, "input")
		sameThing := part(stored, "role") == part(planned, "role") && part(stored, "key") == part(planned, "key")
		if was.Change.does() == "delete" && !managed && sameThing {
			return was.Address
		}
	}
	return ""
}

// recomputes reports that the apply will put a value which is not known yet in place of the attribute that path is in.
func (p plan) recomputes(address, path string) bool {
	attribute, _, _ := strings.Cut(path, ".")
	for _, now := range p.Resources {
		if now.Address == address && part(now.Change.Unknown, attribute) == true {
			return true
		}
	}
	return false
}

// foresees reports whether a value that is planned now was planned before, or was left open.
func foresees(was, wasUnknown, now, nowUnknown any) bool {
	if wasUnknown == true || nowUnknown == true {
		return true
	}
	members, isObject := now.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(was, now)
	}
	for key, member := range members {
		if !foresees(part(was, key), part(wasUnknown, key), member, part(nowUnknown, key)) {
			return false
		}
	}
	return true
}
