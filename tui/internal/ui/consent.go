package ui

import (
	"context"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/consent"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
)

// Consent asks from a job's Work. It puts "no" under the cursor, so that Enter by habit agrees to nothing.
func (j *Job) Consent(sess *session.Session) consent.Asker {
	const longestTitle = 72
	return func(ctx context.Context, choice consent.Choice) (bool, error) {
		title := termtext.Line(choice.Question)
		text := termtext.Text(sess.Scrub(choice.Stake))
		if len(title) > longestTitle {
			text = strings.TrimPrefix(text+"\n"+Bold.Render(title), "\n")
			title = "Question"
		}
		answer, err := j.Ask(ctx, title, text, []string{"no", "yes"})
		return answer == 1, err
	}
}
