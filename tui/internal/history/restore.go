package history

import (
	"context"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/restore"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

var restoreKey = ui.Key("restore", "R")

// reviewRestore is `history restore`.
func reviewRestore(host *ui.Host, request restore.Request) {
	if host.ReadOnly {
		host.Refuse("Nothing is restored under --read-only.")
		return
	}
	words := slices.Concat([]string{"history", "restore", request.From}, request.Addresses)
	review.Open(host, review.Request{
		Title: "Restore", Command: termtext.Line(strings.Join(words, " ")),
		Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
			w.Session.Protect(s.Target, s.Base)
			found, err := restore.Find(ctx, w.Session, s.Target, request)
			if err != nil {
				return err
			}
			return found.Propose(ctx, w)
		},
	})
}
