package txn

import (
	"github.com/tfsurgeon/tfsurgeon/internal/backend/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/journal"
)

func reopen(s journal.State, opts locate.Options) (locate.Target, error) {
	return locate.Reopen(locate.Place{Location: s.Location, URL: s.URL, RootDir: s.RootDir, Workspace: s.Workspace}, opts)
}
