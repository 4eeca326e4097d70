package testenv

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const hcpProjectID = "prj-" + HCPProject

func (h *HCP) routeWorkspaces() {
	const organization = "organizations/{organization}/"
	h.route("GET", "/api/v2/ping", func(hcpCall) hcpAnswer { return hcpAnswer{status: http.StatusNoContent} })
	h.route("GET", organization+"entitlement-set", func(hcpCall) hcpAnswer {
		return hcpData(object{"id": "org-1", "type": "entitlement-sets", "attributes": object{"operations": true, "state-storage": true}})
	})
	h.route("GET", organization+"projects", func(c hcpCall) hcpAnswer {
		return c.page([]object{{"id": hcpProjectID, "type": "projects", "attributes": object{"name": HCPProject}}})
	})
	h.route("GET", organization+"workspaces", h.listWorkspaces)
	h.route("POST", organization+"workspaces", h.createWorkspace)
	for _, method := range []string{"GET", "PATCH"} { // Terraform sets the version of a workspace that it has created.
		h.route(method, "workspaces/{workspace}", func(c hcpCall) hcpAnswer { return hcpData(c.describe(c.workspace)) })
	}
	h.route("GET", organization+"workspaces/{name}", func(c hcpCall) hcpAnswer {
		w := h.workspaces[c.PathValue("name")]
		if w == nil {
			return hcpNotFound()
		}
		return hcpData(c.describe(w))
	})
	h.route("POST", "workspaces/{workspace}/actions/{action}", changeLock)
	for _, path := range []string{"vars", "all-vars"} {
		h.route("GET", "workspaces/{workspace}/"+path, func(c hcpCall) hcpAnswer { return c.listVariables(c.workspace.Variables) })
	}
	h.route("GET", "workspaces/{workspace}/varsets", listVariableSets)
	h.route("GET", "varsets/{set}/relationships/vars", func(c hcpCall) hcpAnswer {
		owner, name, _ := strings.Cut(c.PathValue("set"), "~")
		if w := h.workspaces[owner]; w != nil {
			for _, set := range w.Sets {
				if set.Name == name {
					return c.listVariables(set.Variables)
				}
			}
		}
		return hcpNotFound()
	})
}

func (c hcpCall) describe(w *HCPWorkspace) object {
	relationships := object{}
	if w.LockedBy != "" {
		relationships["locked-by"] = hcpRelation("users", w.LockedBy)
	}
	if w.current != nil {
		relationships["current-state-version"] = hcpRelation("state-versions", w.current.id)
	}
	if w.InProject {
		relationships["project"] = hcpRelation("projects", hcpProjectID)
	}
	return object{"id": "ws-" + w.Name, "type": "workspaces", "relationships": relationships, "attributes": object{
		"name": w.Name, "locked": w.LockedBy != "", "locked-reason": w.LockReason, "tag-names": w.Tags,
		"execution-mode": w.Mode, "operations": w.Mode != "local", "terraform-version": w.TerraformVersion,
		"permissions": object{"can-queue-run": true, "can-update": true, "can-read-state-versions": !c.isBlind(), "can-read-variable": !c.isBlind()},
	}}
}

func (h *HCP) listWorkspaces(c hcpCall) hcpAnswer {
	query := c.URL.Query()
	tags := strings.FieldsFunc(query.Get("search[tags]"), func(r rune) bool { return r == ',' })
	for i := 0; query.Has(fmt.Sprintf("filter[tagged][%d][key]", i)); i++ {
		filter := fmt.Sprintf("filter[tagged][%d]", i)
		tags = append(tags, strings.TrimSuffix(query.Get(filter+"[key]")+"="+query.Get(filter+"[value]"), "="))
	}
	var found []object
	for _, name := range slices.Sorted(maps.Keys(h.workspaces)) {
		w := h.workspaces[name]
		lacksTag := slices.ContainsFunc(tags, func(tag string) bool { return !slices.Contains(w.Tags, tag) })
		isElsewhere := query.Has("filter[project][id]") && !w.InProject
		if strings.Contains(name, query.Get("search[name]")) && !lacksTag && !isElsewhere {
			found = append(found, c.describe(w))
		}
	}
	return c.page(found)
}

func (h *HCP) createWorkspace(c hcpCall) hcpAnswer {
	sent := gjson.GetBytes(c.body, "data")
	name := sent.Get("attributes.name").String()
	if name == "" || h.workspaces[name] != nil {
		return hcpRefusal(http.StatusUnprocessableEntity, "Name has already been taken")
	}
	w := h.ensure(name)
	w.InProject = sent.Get("relationships.project.data.id").String() == hcpProjectID
	for _, tag := range sent.Get("relationships.tags.data.#.attributes.name").Array() {
		w.Tags = append(w.Tags, tag.String())
	}
	for _, tag := range sent.Get("relationships.tag-bindings.data.#.attributes").Array() {
		w.Tags = append(w.Tags, tag.Get("key").String()+"="+tag.Get("value").String())
	}
	return hcpAnswer{http.StatusCreated, object{"data": c.describe(w)}}
}

func changeLock(c hcpCall) hcpAnswer {
	w := c.workspace
	action := c.PathValue("action")
	switch {
	case c.isBlind():
		return hcpNotFound()
	case action == "lock" && w.LockedBy != "":
		return hcpRefusal(http.StatusConflict, "Unable to lock workspace. The workspace is already locked.")
	case action == "lock":
		w.LockedBy = c.user
		w.LockReason = gjson.GetBytes(c.body, "data.attributes.reason").String()
		return hcpData(c.describe(w))
	case w.LockedBy == "":
		return hcpRefusal(http.StatusConflict, "The workspace is already unlocked.")
	case action == "unlock" && w.LockedBy != c.user:
		return hcpRefusal(http.StatusConflict, "The workspace is locked by User "+w.LockedBy)
	case action == "unlock" && w.pending != nil:
		w.finishPending()
		return hcpRefusal(http.StatusBadRequest, "Unable to unlock workspace. The latest state version is still pending.")
	}
	w.finishPending()
	w.discardPending()
	w.LockedBy = ""
	w.LockReason = ""
	return hcpData(c.describe(w))
}

func listVariableSets(c hcpCall) hcpAnswer {
	var sets []object
	for _, set := range c.workspace.Sets {
		sets = append(sets, object{
			"id": c.workspace.Name + "~" + set.Name, "type": "varsets",
			"attributes":    object{"name": set.Name, "global": set.Global, "priority": set.Priority},
			"relationships": object{"workspaces": object{"data": []object{{"type": "workspaces", "id": "ws-" + c.workspace.Name}}}},
		})
	}
	return c.page(sets)
}

func (c hcpCall) listVariables(variables []HCPVariable) hcpAnswer {
	if c.isBlind() {
		return hcpNotFound()
	}
	var listed []object
	for _, v := range variables {
		attributes := object{"key": v.Key, "value": v.Value, "category": "terraform", "hcl": v.HCL, "sensitive": v.Sensitive}
		if v.Env {
			attributes["category"] = "env"
		}
		if v.Sensitive {
			attributes["value"] = nil
		}
		listed = append(listed, object{"id": "var-" + v.Key, "type": "vars", "attributes": attributes})
	}
	return c.page(listed)
}
