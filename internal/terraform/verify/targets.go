package verify

import (
	"fmt"
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// checkTargets refuses a target that selects nothing, for which Terraform reports "No changes".
func checkTargets(plan *tfplan.Plan, targets []string) error {
	if plan.JSON == nil || len(targets) == 0 {
		return nil
	}
	var addresses []string
	for _, change := range slices.Concat(plan.JSON.ResourceChanges, plan.JSON.ResourceDrift) {
		addresses = append(addresses, change.Address, change.PreviousAddress)
	}
	prior := plan.JSON.PriorState // Only it has the data sources that were read.
	if prior != nil && prior.Values != nil {
		addresses = appendAddresses(addresses, prior.Values.RootModule)
	}
	for _, target := range targets {
		selected, err := statefile.ParseAddr(target)
		if err != nil {
			continue // Terraform has accepted it.
		}
		isSelected := func(address string) bool {
			addr, err := statefile.ParseAddr(address)
			return err == nil && selected.Contains(addr)
		}
		if !slices.ContainsFunc(addresses, isSelected) {
			return fmt.Errorf("--target %s selects no object of the state or the configuration, so nothing of it was checked", target)
		}
	}
	return nil
}

func appendAddresses(addresses []string, module *tfjson.StateModule) []string {
	if module == nil {
		return addresses
	}
	for _, resource := range module.Resources {
		addresses = append(addresses, resource.Address)
	}
	for _, child := range module.ChildModules {
		addresses = appendAddresses(addresses, child)
	}
	return addresses
}
