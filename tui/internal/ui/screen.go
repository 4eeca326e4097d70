// Package ui is what the TUI's screens are made of: the Host that they live in, the styles, and shared widgets.
//
// Everything here runs on Bubble Tea's one goroutine, except the work of a Job. Text from a state,
// a plan or a cloud goes through termtext.Line or termtext.Text before it is styled.
package ui

import (
	"charm.land/bubbles/v2/key"
	tea "charm.land/bubbletea/v2"

	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Screen fills the space between header and footer. Only the topmost gets keys and the mouse,
// whose position is relative to its own top left corner.
type Screen interface {
	Title() string
	// Keys are those that apply now, the most useful first.
	Keys() []key.Binding
	Update(tea.Msg) tea.Cmd
	// View may return fewer lines than height. Longer lines are cut.
	View(width, height int) string
}

// Dialog is a Screen that takes only the lines it needs, below the one that opened it.
type Dialog interface {
	Screen
	IsDialog()
}

// Typist is a Screen that, while Typing, gets the keys that would otherwise quit or open the help.
type Typist interface{ Typing() bool }

// Closer is a Screen that is told when it leaves the stack, or the program ends.
type Closer interface{ Close() }

// Follower is a Screen that is told of each new Stage, even while it is covered.
type Follower interface{ StageChanged() }

// Holder is a Screen with work that quitting would discard, such as "3 ticked objects". It is "" for none.
type Holder interface{ Unsaved() string }

// Explainer is a Screen with more to tell in the help than its Keys.
type Explainer interface{ Help() []Section }

// Section is a part of the help.
type Section struct {
	Title string
	Keys  []key.Binding
}

// Selection is what an Action works on.
type Selection struct {
	// Addresses are the marked modules, resources, instances or outputs, or else the one under the cursor.
	Addresses []string
	// Marked means that the Addresses are those of marks.
	Marked bool
	// Object is the one under the cursor, if that is on an object. It may be deposed.
	Object *statefile.Object
	// Path is the attribute under the cursor, if the detail pane has the focus.
	Path statefile.Path
}

// Keyless refuses to select an instance without a key, beside some with one.
const Keyless = "Its address names the keyed instances too. Give it a key with m first."

// Action is a key that one screen offers on behalf of another package.
type Action struct {
	key.Binding
	// Meaning, unless it is "", stands in the help for the footer's word.
	Meaning string
	// Writes hides the action under --read-only.
	Writes bool
	// Applies, unless nil, says whether the key is worth a place in the footer. It is given only the first and the last address.
	Applies func(Selection) bool
	Run     func(Selection)
}

// Key makes a binding that the footer shows as its first key.
func Key(help string, keys ...string) key.Binding {
	return key.NewBinding(key.WithKeys(keys...), key.WithHelp(keys[0], help))
}

// Keys that mean the same on every screen.
var (
	Back   = Key("back", "esc")
	Cancel = Key("cancel", "esc")
	Tick   = Key("tick", "space")
)

// Pressed reports whether msg is one of the keys.
func Pressed(msg tea.Msg, bindings ...key.Binding) bool {
	press, ok := msg.(tea.KeyPressMsg)
	return ok && key.Matches(press, bindings...)
}
