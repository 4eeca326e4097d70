package remotestate

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tffile"
)

const remoteBackend = "remote"

// InOrganization is the address of a workspace in HCP Terraform, which is read through the remote backend.
func InOrganization(organization, name string) Address {
	return Address{Backend: remoteBackend, Workspace: defaultWorkspace, Settings: map[string]string{"organization": organization, "name": name}}
}

// compareRemote tries the workspace by its name, and by a prefix.
func (a Address) compareRemote(given map[string]hcl.Expression, workspace *hclsyntax.Attribute) Certainty {
	certainty := compare(given["organization"], a.Settings["organization"])
	if given["workspaces"] == nil {
		return min(certainty, Perhaps)
	}
	chosen, _ := members(given["workspaces"])
	if chosen["prefix"] == nil {
		return min(certainty, compare(chosen["name"], a.Settings["name"]))
	}
	prefix, isConstant := tffile.Constant(chosen["prefix"])
	if !isConstant {
		return min(certainty, Perhaps)
	}
	suffix, hasPrefix := strings.CutPrefix(a.Settings["name"], prefix)
	return min(certainty, certainlyIf(hasPrefix), compareWorkspace(workspace, suffix))
}
