package applylog

import (
	"encoding/json"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

type message struct {
	Level string `json:"@level"`
	Type  string `json:"type"`
	Hook  struct {
		Resource struct {
			Addr string `json:"addr"`
		} `json:"resource"`
		// Action is a word for a step of a resource, and an object for a step of an action.
		Action    json.RawMessage `json:"action"`
		Lifecycle struct {
			Resource struct {
				Addr string `json:"addr"`
			} `json:"resource"`
		} `json:"lifecycle"`
		IDKey   string `json:"id_key"`
		IDValue string `json:"id_value"`
	} `json:"hook"`
	Change struct {
		Resource struct {
			Addr string `json:"addr"`
		} `json:"resource"`
		Action Intent `json:"action"`
	} `json:"change"`
	Changes struct {
		Operation string `json:"operation"`
		Add       int    `json:"add"`
		Change    int    `json:"change"`
	} `json:"changes"`
}

// readJSON reports whether the line is -json output, even if it was cut short.
func (p *parser) readJSON(line string) bool {
	level := strings.Index(line, `"@level"`)
	if level < 0 {
		return false
	}
	start := strings.LastIndexByte(line[:level], '{')
	var m message
	if start < 0 || json.NewDecoder(strings.NewReader(line[start:])).Decode(&m) != nil {
		return true
	}
	makes := m.Change.Action == Create || m.Change.Action == Replace
	if m.Type == "planned_change" && makes {
		p.planCreation(m.Change.Resource.Addr, m.Change.Action)
	}
	if m.Type == "planned_change" && m.Change.Action == "update" {
		p.planUpdate(m.Change.Resource.Addr)
	}
	if m.Changes.Operation == "plan" {
		p.endPlan(m.Changes.Add, m.Changes.Change)
	}
	action := jsonspan.Value(m.Hook.Action)
	if status, ok := jsonActions[m.Type]; ok {
		p.noteAction(m.Hook.Lifecycle.Resource.Addr, Action{Address: action.Key("addr").Str(), Status: status})
	}
	addr, ok := managed(m.Hook.Resource.Addr)
	if !ok || !strings.HasPrefix(m.Type, "apply_") {
		if m.Changes.Operation == "apply" {
			p.endApply(m.Changes.Add)
		}
		return true
	}
	p.sawApply = true
	ref := newRef(m.Hook.IDKey, m.Hook.IDValue)
	switch action.Str() + " " + m.Type {
	case "create apply_start":
		p.startCreation(addr)
	case "create apply_progress":
		p.ensureCreating(addr)
	case "create apply_complete":
		p.endCreation(addr, Completed, ref)
	case "create apply_errored":
		p.endCreation(addr, Failed, ref)
	case "update apply_start":
		p.startUpdate(addr)
	case "update apply_complete":
		p.log.Updates[addr] = Completed
	case "delete apply_start":
		p.startDestroy(addr, destroy{Ref: ref})
	case "delete apply_complete":
		p.endDestroy(addr)
	}
	return true
}
