package workflows

import (
	"context"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/write/legacyupgrade"
	"github.com/tfsurgeon/tfsurgeon/internal/write/pipeline"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/review"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// Upgrade is the menu's entry for `upgrade`.
func Upgrade(host *ui.Host, press string) ui.Action {
	return entry(host, press, "upgrade", "convert a state from Terraform 0.12 or older", askUpgrade)
}

func askUpgrade(host *ui.Host) {
	providers := ui.TextSetting(hint.Provider, "NAME=SOURCE for each provider that is not hashicorp's, with spaces between.")
	flat := ui.Switch(hint.Flat, "When nothing is planned, keep attributes flat for the oldest migrations.")
	intro := introduce(host, "Convert the state for current Terraform and OpenTofu.")
	host.Form("Upgrade", intro, []*ui.Field{providers, flat}, func(form *ui.Form) error {
		given := verb.Upgrade{Providers: strings.Fields(providers.Text())}
		sources, err := given.Sources()
		if err != nil {
			return err
		}
		opts := legacyupgrade.Options{Sources: sources, KeepFlat: flat.On()}
		review.Open(host, review.Request{
			Title: "Upgrade", Command: "upgrade" + form.Switches(), Settings: form.Settings(), FollowsPolicy: true,
			Propose: func(ctx context.Context, _ *ui.Job, s *stage.Stage, w *pipeline.Write) error {
				noteStaged(s, w)
				return proposeUpgrade(ctx, w, opts)
			},
		})
		return nil
	})
}

func proposeUpgrade(ctx context.Context, w *pipeline.Write, opts legacyupgrade.Options) error {
	opts.Policy = w.Policy
	upgrade, err := legacyupgrade.Open(ctx, w.Session, opts)
	if err != nil {
		return err
	}
	if err := checkSameState(w.Sides[0].Target, upgrade.Target); err != nil {
		return err
	}
	_, err = upgrade.Propose(ctx, w)
	return err
}
