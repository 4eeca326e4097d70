package review

import (
	"slices"
	"testing"

	"charm.land/bubbles/v2/key"

	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

func TestCommitIsOfferedUnlessReadOnly(t *testing.T) {
	for _, reached := range []phase{shown, allowed} {
		for _, readOnly := range []bool{false, true} {
			s := &screen{host: &ui.Host{ReadOnly: readOnly}, phase: reached}
			if offered := slices.ContainsFunc(s.Keys(), func(b key.Binding) bool { return b.Help().Desc == "commit" }); offered == readOnly {
				t.Errorf("phase %d, read-only %t: commit offered: %t", reached, readOnly, offered)
			}
		}
	}
}
