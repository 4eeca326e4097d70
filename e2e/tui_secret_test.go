package e2e

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

func TestTUIMasksWhatReplacesACopyOfASecret(t *testing.T) {
	const onCopy, onOriginal = emulator.Tab + "G", emulator.Tab + "Gk"
	for name, c := range map[string]struct{ keys, value string }{
		"typed, short":       {onCopy + "eq7z" + emulator.Enter, "q7z"},
		"typed, long":        {onCopy + "eq7z-and-much-longer" + emulator.Enter, "q7z-and-much-longer"},
		"value in editor":    {onCopy + "E", "q7z-edited"},
		"object in editor":   {"E", "q7z-edited"},
		"the copy left over": {onOriginal + "eq7z" + emulator.Enter, "q7z"},
	} {
		t.Run(name, func(t *testing.T) {
			p := bareStateProject(t)
			p.Write("bare.tfstate", strings.Replace(stateToOperateOn, `"note":"first"`, `"password":"web-password","text":"web-password"`, 1))
			p.Write("editor.sh", `sed -E 's/(^|"text": ?")web-password/\1q7z-edited/' "$1" >"$1.new" && mv "$1.new" "$1"`)
			p.Env = append(p.Env, "VISUAL=", "EDITOR=sh editor.sh")
			term := p.TUI("--state", "bare.tfstate")
			searchFor(term, "t.web")
			term.See("text = ")
			term.Press(c.keys)
			if c.keys == "E" {
				term.See("seems to be made from the old text")
				term.Press(emulator.Esc)
			}
			term.See("1 staged", "text = ", "not marked sensitive")
			writeUnverified(term)
			term.See("serial 2", "text = ")
			term.Press("H", emulator.Enter)
			term.See("~ t.web", "Transaction:")
			term.Press("u")
			term.See("Undoing", "v verify")
			term.Press("q", "y")
			term.Exit(0)
			if !strings.Contains(p.Read("bare.tfstate"), c.value) {
				t.Error("the value was not written")
			}
			if shown := term.Output(); strings.Contains(shown, "q7z") || strings.Contains(shown, "web-password") {
				t.Errorf("a secret showed:\n%q", shown)
			}
		})
	}
}
