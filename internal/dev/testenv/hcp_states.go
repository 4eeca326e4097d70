package testenv

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// hcpLargestRequest makes a client send a larger state apart from the request that announces it.
const hcpLargestRequest = 1 << 20

type hcpVersion struct {
	id, status, lineage, md5 string
	serial                   int64
	created                  time.Time
	content                  []byte
	owner                    *HCPWorkspace
}

func hcpDigest(content []byte) string { return fmt.Sprintf("%x", md5.Sum(content)) }

func (v *hcpVersion) fill(content []byte) {
	v.content = content
	v.md5 = hcpDigest(content)
	v.serial = gjson.GetBytes(content, "serial").Int()
	v.lineage = gjson.GetBytes(content, "lineage").String()
}

func (h *HCP) newVersion(w *HCPWorkspace) *hcpVersion {
	v := &hcpVersion{id: fmt.Sprintf("sv-%06d", len(h.versions)+1), status: "pending", created: time.Now().UTC(), owner: w}
	h.versions = append(h.versions, v)
	return v
}

// finishPending is the work that the service does in the background. Here it is done once a client has seen that it is due.
func (w *HCPWorkspace) finishPending() {
	if w.pending != nil && w.pending.content != nil {
		w.pending.status = "finalized"
		w.current = w.pending
		w.pending = nil
	}
}

func (w *HCPWorkspace) discardPending() {
	if w.pending != nil {
		w.pending.status = "discarded"
		w.pending = nil
	}
}

func (h *HCP) routeStates() {
	withVersion := func(serve func(hcpCall, *hcpVersion) hcpAnswer) func(hcpCall) hcpAnswer {
		return func(c hcpCall) hcpAnswer {
			i := slices.IndexFunc(h.versions, func(v *hcpVersion) bool { return v.id == c.PathValue("version") })
			if i < 0 || c.isBlind() {
				return hcpNotFound()
			}
			return serve(c, h.versions[i])
		}
	}
	h.route("POST", "workspaces/{workspace}/state-versions", h.createVersion)
	h.route("GET", "workspaces/{workspace}/current-state-version", func(c hcpCall) hcpAnswer {
		if c.workspace.current == nil || c.isBlind() {
			return hcpNotFound()
		}
		return hcpData(c.describeVersion(c.workspace.current))
	})
	h.route("GET", "state-versions", func(c hcpCall) hcpAnswer {
		var found []object
		for _, v := range slices.Backward(h.versions) {
			if v.owner.Name == c.URL.Query().Get("filter[workspace][name]") && !c.isBlind() {
				found = append(found, c.describeVersion(v))
			}
		}
		return c.page(found)
	})
	h.route("GET", "state-versions/{version}", withVersion(func(c hcpCall, v *hcpVersion) hcpAnswer {
		defer v.owner.finishPending()
		return hcpData(c.describeVersion(v))
	}))
	h.route("GET", "state-versions/{version}/content", withVersion(func(_ hcpCall, v *hcpVersion) hcpAnswer {
		return hcpAnswer{http.StatusOK, v.content}
	}))
	h.route("PUT", "/uploads/{version}", withVersion(func(c hcpCall, v *hcpVersion) hcpAnswer {
		if v.status == "discarded" || hcpDigest(c.body) != v.md5 {
			return hcpRefusal(http.StatusUnprocessableEntity, "The content does not match the state version")
		}
		v.content = c.body
		return hcpAnswer{status: http.StatusOK}
	}))
	h.route("PUT", "/uploads/{version}/json", func(hcpCall) hcpAnswer { return hcpAnswer{status: http.StatusOK} })
}

func (c hcpCall) describeVersion(v *hcpVersion) object {
	upload := "http://" + c.Host + "/uploads/" + v.id
	return object{
		"id": v.id, "type": "state-versions", "relationships": object{"workspace": hcpRelation("workspaces", "ws-"+v.owner.Name)},
		"attributes": object{
			"status": v.status, "serial": v.serial, "size": len(v.content), "created-at": v.created.Format(time.RFC3339),
			"hosted-state-download-url": "http://" + c.Host + "/api/v2/state-versions/" + v.id + "/content",
			"hosted-state-upload-url":   upload, "hosted-json-state-upload-url": upload + "/json",
		},
	}
}

func (h *HCP) createVersion(c hcpCall) hcpAnswer {
	var sent struct {
		Serial       int64
		Lineage, MD5 string
		Force        bool
		State        []byte
		Outputs      []byte `json:"json-state-outputs"`
	}
	err := json.Unmarshal([]byte(gjson.GetBytes(c.body, "data.attributes").Raw), &sent)
	w := c.workspace
	w.finishPending()
	isChecked := w.current != nil && !sent.Force
	switch {
	case len(c.body) > hcpLargestRequest:
		return hcpRefusal(http.StatusRequestEntityTooLarge, "too large")
	case err != nil, sent.MD5 == "", sent.State != nil && sent.MD5 != hcpDigest(sent.State):
		return hcpRefusal(http.StatusUnprocessableEntity, "The MD5 hash does not match the state")
	case w.LockedBy != c.user:
		return hcpRefusal(http.StatusConflict, "The workspace is not locked by this user")
	case isChecked && sent.Lineage != w.current.lineage:
		return hcpRefusal(http.StatusConflict, "The lineage provided in the state file does not match the value currently known")
	case isChecked && sent.Serial < w.current.serial:
		return hcpRefusal(http.StatusConflict, "The serial provided in the state file is not greater than the value currently known")
	case isChecked && sent.Serial == w.current.serial && sent.MD5 != w.current.md5:
		return hcpRefusal(http.StatusConflict, "The MD5 hash of the state provided does not match what is currently known for the same serial value")
	}
	w.discardPending()
	v := h.newVersion(w)
	v.serial = sent.Serial
	v.lineage = sent.Lineage
	v.md5 = sent.MD5
	v.content = sent.State
	w.pending = v
	w.Outputs = string(sent.Outputs)
	w.finishPending()
	return hcpAnswer{http.StatusCreated, object{"data": c.describeVersion(v)}}
}
