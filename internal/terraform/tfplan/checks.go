package tfplan

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// FailedChecks names the check blocks that fail, of which Terraform only warns.
// Their messages are left out, since they may quote values.
func (p *Plan) FailedChecks() []string {
	return p.checksWith(tfjson.CheckStatusFail, tfjson.CheckStatusError)
}

// PassedChecks names those that pass. Any other has to wait for the apply.
func (p *Plan) PassedChecks() []string { return p.checksWith(tfjson.CheckStatusPass) }

// Problems has the message of each assertion of a check that fails. They may quote secrets.
func (p *Plan) Problems(address string) (messages []string) {
	if p.JSON == nil {
		return nil
	}
	for _, check := range p.JSON.Checks {
		for _, instance := range check.Instances {
			if instance.Address.ToDisplay != address {
				continue
			}
			for _, problem := range instance.Problems {
				messages = append(messages, problem.Message)
			}
		}
	}
	return messages
}

func (p *Plan) checksWith(statuses ...tfjson.CheckStatus) (addresses []string) {
	if p.JSON == nil {
		return nil
	}
	for _, check := range p.JSON.Checks {
		if check.Address.Kind != tfjson.CheckKindCheckBlock {
			continue // any other condition fails the plan
		}
		for _, instance := range check.Instances {
			if slices.Contains(statuses, instance.Status) {
				addresses = append(addresses, instance.Address.ToDisplay)
			}
		}
	}
	slices.Sort(addresses)
	return addresses
}
