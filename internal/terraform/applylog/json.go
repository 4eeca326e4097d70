package applylog

import (
	"encoding/json"
	"strings"
)

type message struct {
	Level string `json:"@level"`
	Type  string `json:"type"`
	Hook  struct {
		Resource struct {
			Addr string `json:"addr"`
		} `json:"resource"`
		Action  string `json:"action"`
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
	if m.Changes.Operation == "plan" {
		p.endPlan(m.Changes.Add)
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
	switch m.Hook.Action + " " + m.Type {
	case "create apply_start":
		p.startCreation(addr)
	case "create apply_progress":
		p.ensureCreating(addr)
	case "create apply_complete":
		p.endCreation(addr, Completed, ref)
	case "create apply_errored":
		p.endCreation(addr, Failed, ref)
	case "delete apply_start":
		p.startDestroy(addr, destroy{Ref: ref})
	case "delete apply_complete":
		p.endDestroy(addr)
	}
	return true
}
