package hint

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// offering is a front end that has one setting.
type offering Setting

func (o offering) Spell(choices ...Choice) string {
	var words []string
	for _, choice := range choices {
		if choice.Setting != Setting(o) {
			return ""
		}
		words = append(words, strings.TrimSpace("--"+string(choice.Setting)+" "+choice.Value))
	}
	return strings.Join(words, " ")
}

func (o offering) Repeat(choices ...Choice) string {
	if flags := o.Spell(choices...); flags != "" {
		return "again " + flags
	}
	return ""
}

func TestEachFrontendGetsTheHintsThatItCanFollow(t *testing.T) {
	cause := errors.New("no state")
	named := With(cause, "Name %d%% of it with %s.", 100, State)
	err := Repeat(fmt.Errorf("reading: %w", errors.Join(named, named)), "For prod", Workspace.To("prod"))
	err = With(err, "Or apply.")
	if !errors.Is(err, cause) || err.Error() != "reading: no state\nno state" {
		t.Errorf("hints changed the error: %q", err)
	}
	for frontend, want := range map[Frontend]string{
		offering(State):     "Name 100% of it with --state.\nOr apply.",
		offering(Workspace): "For prod, run:\n  again --workspace prod\nOr apply.",
		nil:                 "Or apply.",
	} {
		if got := Text(frontend, err); got != want {
			t.Errorf("%v: got %q, want %q", frontend, got, want)
		}
	}
	if got := Text(Offering{Destination}, Renamed(named, map[Setting]Setting{State: Destination})); got != "Name 100% of it with --to." {
		t.Errorf("renamed: %q", got)
	}
	if With(nil, "a") != nil || Repeat(nil, "a") != nil {
		t.Error("a hint made an error of none")
	}
}
