package testenv

import (
	"cmp"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
)

// hcpLongestPage is far below the service's, so that every client has to page.
const hcpLongestPage = 20

type object = map[string]any

// hcpCall is a request whose token has been accepted.
type hcpCall struct {
	*http.Request
	user string
	body []byte
	// workspace is the one that the path names by its ID, if any.
	workspace *HCPWorkspace
}

// hcpAnswer has bytes, or else JSON.
type hcpAnswer struct {
	status int
	body   any
}

func (c hcpCall) isBlind() bool { return c.user == "user-blind" }

func hcpUser(r *http.Request) string {
	users := map[string]string{HCPToken: "user-first", HCPOtherToken: "user-other", HCPBlindToken: "user-blind"}
	return users[strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")]
}

func (h *HCP) route(method, path string, serve func(hcpCall) hcpAnswer) {
	needsToken := !strings.HasPrefix(path, "/")
	if needsToken {
		path = "/api/v2/" + path
	}
	h.routes.HandleFunc(method+" "+path, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return
		}
		answer := h.answer(hcpCall{Request: r, user: hcpUser(r), body: body}, needsToken, serve)
		content, isBytes := answer.body.([]byte)
		if !isBytes && answer.body != nil {
			content, _ = json.Marshal(answer.body) // It is made of plain values.
		}
		w.Header().Set("Content-Type", "application/vnd.api+json")
		w.Header().Set("TFP-API-Version", "2.6")
		w.Header().Set("Content-Length", strconv.Itoa(len(content)))
		w.WriteHeader(answer.status)
		_, _ = w.Write(content)
	})
}

func (h *HCP) answer(c hcpCall, needsToken bool, serve func(hcpCall) hcpAnswer) hcpAnswer {
	h.mu.Lock()
	defer h.mu.Unlock()
	organization := cmp.Or(c.PathValue("organization"), HCPOrganization)
	id := c.PathValue("workspace")
	c.workspace = h.workspaces[strings.TrimPrefix(id, "ws-")]
	switch {
	case needsToken && c.user == "":
		return hcpRefusal(http.StatusUnauthorized, "unauthorized")
	case organization != HCPOrganization, id != "" && c.workspace == nil:
		return hcpNotFound()
	}
	return serve(c)
}

func hcpData(data any) hcpAnswer { return hcpAnswer{http.StatusOK, object{"data": data}} }

func hcpRelation(kind, id string) object {
	if id == "" {
		return object{"data": nil}
	}
	return object{"data": object{"type": kind, "id": id}}
}

func hcpRefusal(status int, detail string) hcpAnswer {
	return hcpAnswer{status, object{"errors": []object{{"status": strconv.Itoa(status), "title": http.StatusText(status), "detail": detail}}}}
}

func hcpNotFound() hcpAnswer { return hcpRefusal(http.StatusNotFound, "not found") }

func (c hcpCall) page(items []object) hcpAnswer {
	number, _ := strconv.Atoi(c.URL.Query().Get("page[number]"))
	number = max(number, 1)
	pages := max((len(items)+hcpLongestPage-1)/hcpLongestPage, 1)
	paging := object{"current-page": number, "total-pages": pages, "total-count": len(items), "next-page": nil}
	if number < pages {
		paging["next-page"] = number + 1
	}
	shown := items[min((number-1)*hcpLongestPage, len(items)):min(number*hcpLongestPage, len(items))]
	return hcpAnswer{http.StatusOK, object{"data": append([]object{}, shown...), "meta": object{"pagination": paging}}}
}
