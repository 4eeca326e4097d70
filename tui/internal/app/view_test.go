package app

import (
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// staging shows a root module with no state and one step, under a dialog with some styled text.
func staging(t *testing.T, text string) *model {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	t.Setenv("TF_WORKSPACE", "")
	sess := session.New(session.Options{Dir: t.TempDir()}, session.Listener{})
	if err := os.WriteFile(filepath.Join(sess.Dir, "main.tf"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	target, err := sess.Target(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	s, err := stage.Open(t.Context(), sess, target)
	if err != nil {
		t.Fatal(err)
	}
	s.Steps = []stage.Step{{Conflict: "gone"}}
	m := &model{host: ui.NewHost(t.Context(), s, func(tea.Msg) {}), width: 80, height: 24, lock: lockWatch{base: s.Base, text: lockFree}}
	m.enter(s)
	m.host.Tell("Text", text)
	return m
}

func TestPaleColoursAreDarkenedOnlyOnALightBackground(t *testing.T) {
	m := staging(t, ui.Yellow.Bold(true).Render("NOT")+ui.Colours.Green("33"))
	m.host.Commands()
	for profile, asks := range map[colorprofile.Profile]bool{colorprofile.ASCII: false, colorprofile.ANSI: false, colorprofile.ANSI256: true} {
		if _, cmd := m.Update(tea.ColorProfileMsg{Profile: profile}); (cmd != nil) != asks {
			t.Errorf("%v: asks for the background: %t", profile, cmd != nil)
		}
	}
	for background, wants := range map[color.Color][]string{color.Black: {"[1;33mNOT", "[32m33"}, color.White: {"[1;38;5;94mNOT", "[38;5;28m33"}} {
		m.Update(tea.BackgroundColorMsg{Color: background})
		for _, want := range wants {
			if frame := m.View().Content; !strings.Contains(frame, want) {
				t.Errorf("no %q in %q", want, frame)
			}
		}
	}
}

func TestTheNarrowestHeaderKeepsItsWarnings(t *testing.T) {
	m := staging(t, "")
	m.width = leastWidth
	if got := ansi.Strip(m.header()); !strings.Contains(got, "default · no state · 1 conflict") {
		t.Error(got)
	}
	if m.lock.text = "LOCKED"; !strings.Contains(ansi.Strip(m.header()), "LOCKED · 1 conflict") {
		t.Error(ansi.Strip(m.header()))
	}
}

func TestAStateThatIsGoneIsNotBlamedOnTheStagedEdits(t *testing.T) {
	if frame := staging(t, "").View().Content; !strings.Contains(frame, "There is no state here") || !strings.Contains(frame, "Press s") {
		t.Error(frame)
	}
}
