package operate

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/internal/write/moves"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// StatePicker asks for another state of the set.
type StatePicker func(title string, chosen func(stateset.Member))

// Transfer is the menu's entry for `mv --to`.
func Transfer(host *ui.Host, press string, pick StatePicker) ui.Action {
	o := &operator{host: host}
	return o.action(ui.Key("move out", press), "move objects to another state of the set", onObjects, func(sel ui.Selection) {
		// The tree shows the staged state, in which an address may stand for another object than in the stored one.
		if host.Staged() > 0 {
			host.Refuse("Commit or drop the staged edits first. This move is a write of its own.")
			return
		}
		if !sel.Marked && o.refuseKeyless(sel) {
			return
		}
		t := transfer{host: host, source: host.Stage(), addresses: outermost(sel.Addresses)}
		pick("Move "+termtext.Line(some(t.addresses))+" to", t.askAddress)
	})
}

// transfer is a selection on its way to another state.
type transfer struct {
	host      *ui.Host
	source    *stage.Stage
	addresses []string
}

func (t transfer) askAddress(destination stateset.Member) {
	value := ""
	hint := "Leave it empty to keep the addresses, or type a module to move into."
	if len(t.addresses) == 1 {
		value = t.addresses[0]
		hint = "Keep the address, or type a new one or a module to move into."
	}
	prompt := t.host.Prompt("Address in "+termtext.Line(destination.Name()), value, func(p *ui.Prompt) {
		t.review(destination, strings.TrimSpace(p.Input.Value()))
	})
	prompt.Hint = ui.Dim.Render(hint + "\nBoth states are planned, so move the blocks first.")
}

// review keeps each address if to is "".
func (t transfer) review(destination stateset.Member, to string) {
	var move op.Transfer
	for _, address := range t.addresses {
		move.Pairs = append(move.Pairs, op.Pair{From: address, To: cmp.Or(to, address)})
	}
	operands := some(t.addresses)
	if to != "" && to != operands {
		operands += " " + to
	}
	review.Open(t.host, review.Request{
		Title:   "Move to " + termtext.Line(destination.Name()),
		Command: termtext.Line("mv " + operands + " --to " + destination.Name()),
		Targets: func(context.Context, *session.Session) ([]locate.Target, error) {
			return []locate.Target{t.source.Target, destination.Target}, nil
		},
		// What was selected in one state says nothing of the next.
		Changed:       t.host.Home,
		FollowsPolicy: true,
		Propose: func(ctx context.Context, _ *ui.Job, _ *stage.Stage, w *pipeline.Write) error {
			if !bytes.Equal(w.Sides[0].Stored, t.source.Stored) {
				return backend.ErrChanged
			}
			return moves.Across(ctx, w, move)
		},
	})
}
