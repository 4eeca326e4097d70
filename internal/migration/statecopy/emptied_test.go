package statecopy

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
)

func TestADestroyedCopyIsNeitherInUseNorFree(t *testing.T) {
	t.Parallel()
	for _, keepsJournal := range []bool{true, false} {
		s := newSite(t, map[string]string{"a": state("ours", 5)})
		wantError(t, s.migrate(t.Context(), oneFile, nil), "")
		s.write("b", emptyState("ours", 6))
		if !keepsJournal {
			s.opts.Txn.Journal = journal.Open(t.TempDir())
		}
		s.opts.RetireSource = true
		wantError(t, s.migrate(t.Context(), oneFile, nil), "has been emptied")
		s.holds("a", state("ours", 5))
		s.opts.Overwrite = true
		wantError(t, s.migrate(t.Context(), oneFile, nil), "")
		s.holds("b", state("ours", 5))
	}
}
