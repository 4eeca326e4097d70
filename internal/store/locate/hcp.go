package locate

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/store/hcp"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/runvar"
)

const (
	cloudType  = "cloud"
	remoteType = "remote"
	// formerHCPPrefix starts the name that a workspace had while it was reached through Terraform.
	formerHCPPrefix = bridgeScheme + "://" + remoteType + "?"
)

func isHCP(backendType string) bool { return backendType == cloudType || backendType == remoteType }

// isSameKind reports two types of backend that can lead to one state.
func isSameKind(a, b string) bool { return a == b || (isHCP(a) && isHCP(b)) }

// RunVariables is nil unless the state's server also gives variables to its runs.
func (t Target) RunVariables() runvar.Source {
	source, _ := t.Store.(runvar.Source)
	return source
}

// hcpLocationOf translates the name by which older journals, histories and tombstones know a workspace.
func hcpLocationOf(former string) (string, bool) {
	text, isFormer := strings.CutPrefix(former, formerHCPPrefix)
	query, err := url.ParseQuery(text)
	if !isFormer || err != nil {
		return "", false
	}
	host := strings.TrimSuffix(query.Get("hostname"), ":443")
	return hcp.Location(host, query.Get("organization"), query.Get("name")), true
}

// unwrapTags spells a cloud block's tags as the block does. Since they may be a list or a map, init records them beside their type.
func (r *record) unwrapTags() {
	var workspaces settings
	if r.Type != cloudType || json.Unmarshal(r.Config["workspaces"], &workspaces) != nil {
		return
	}
	var tags struct {
		Value json.RawMessage
		Type  []json.RawMessage
	}
	if json.Unmarshal(workspaces["tags"], &tags) != nil || tags.Type == nil {
		return
	}
	workspaces["tags"] = tags.Value
	r.Config["workspaces"], _ = json.Marshal(workspaces) // It was read as JSON.
}
