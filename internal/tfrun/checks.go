package tfrun

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// FailedChecks names the check blocks that fail, of which Terraform only warns.
// Their messages are left out, since they may quote values.
func (p *Plan) FailedChecks() (addresses []string) {
	if p.JSON == nil {
		return nil
	}
	failed := func(status tfjson.CheckStatus) bool {
		return status == tfjson.CheckStatusFail || status == tfjson.CheckStatusError
	}
	for _, check := range p.JSON.Checks {
		if check.Address.Kind != tfjson.CheckKindCheckBlock {
			continue // any other condition fails the plan
		}
		for _, instance := range check.Instances {
			if failed(instance.Status) {
				addresses = append(addresses, instance.Address.ToDisplay)
			}
		}
	}
	slices.Sort(addresses)
	return addresses
}
