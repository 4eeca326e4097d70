package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/emulator"
)

func TestTUIMasksWhatReplacesACopyOfASecret(t *testing.T) {
	for _, typed := range []string{"q7z", "q7z-and-much-longer"} {
		t.Run(typed, func(t *testing.T) {
			p := bareStateProject(t)
			p.Write("bare.tfstate", strings.Replace(stateToOperateOn, `"note":"first"`, `"password":"web-password","text":"web-password"`, 1))
			term := p.TUI("--state", "bare.tfstate")
			searchFor(term, "t.web")
			term.Press(emulator.Tab, "G", "e")
			term.See("Set text of t.web", "This is a secret")
			term.Press(typed, emulator.Enter)
			term.See("1 staged", "text = ")
			writeUnverified(term)
			term.See("serial 2", "text = ")
			term.Press("q")
			term.Exit(0)
			if !strings.Contains(p.Read("bare.tfstate"), typed) {
				t.Error("the value was not written")
			}
			if strings.Contains(term.Output(), "q7z") {
				t.Errorf("the secret showed:\n%q", term.Output())
			}
		})
	}
}
