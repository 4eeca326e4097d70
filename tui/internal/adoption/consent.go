package adoption

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

// askForConsent puts "no" under the cursor, so that Enter by habit claims nothing.
func askForConsent(job *ui.Job) consent.Asker {
	return func(ctx context.Context, choice consent.Choice) (bool, error) {
		answer, err := job.Ask(ctx, choice.Question, termtext.Text(choice.Stake), []string{"no", "yes"})
		return answer == 1, err
	}
}
