package estate

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/browse"
)

func TestHitsBeyondTheBoundAreCountedAndLeadToTheirState(t *testing.T) {
	var found findings
	for range mostOfOneState + 7 {
		found.add("terraform_data.a", nil, browse.Spot{})
	}
	r := &results{text: "data", all: 2}
	r.take(stateset.Member{State: "app"}, found)
	last := r.at(r.count() - 1)
	if r.count() != mostOfOneState+1 || last.unlisted != 7 || last.spot.Query != "data" {
		t.Errorf("%d rows, the last of which is %+v", r.count(), last)
	}
	if summary := r.summary()[0]; !strings.Contains(summary, "107 found in 1 state") || !strings.Contains(summary, "Stopped after 1 of 2 states") {
		t.Error(summary)
	}
}
