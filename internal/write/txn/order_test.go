package txn_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
)

func TestReceiversAreWrittenFirstAndCirclesRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.put("c", oldState)
	tx := s.propose("a", "b", "c")
	a, b, c := tx.Sides[0], tx.Sides[1], tx.Sides[2]
	s.must(tx.Gives(a, c))
	s.must(tx.Gives(c, b))
	s.wantError(tx.Gives(c, a), "one direction first")
	s.wantError(tx.Gives(b, a), "one direction first")

	var written []string
	ctx := fault.With(t.Context(), func(step string) error {
		if step == "txn.readback" {
			names := ""
			for _, name := range []string{"a", "b", "c"} {
				if s.get(name) == newState {
					names += name
				}
			}
			written = append(written, names)
		}
		return nil
	})
	r, err := s.commit(ctx, tx)
	s.must(err)
	recorded := ""
	for _, state := range r.States {
		recorded += filepath.Base(state.Location)
	}
	if got := strings.Join(written, " "); got != "b bc abc" || recorded != "bca" {
		t.Errorf("wrote %s, and recorded %s", got, recorded)
	}
}
