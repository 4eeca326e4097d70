package estate

import (
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

func TestANameThatIsCutKeepsWhatTellsItFromTheOthers(t *testing.T) {
	members := []stateset.Member{
		{State: "s3://states/live/prod/db/terraform.tfstate"},
		{State: "s3://states/live/prod/dns/terraform.tfstate"},
	}
	shared := sharedEndsOf(members)
	for width, want := range map[int]string{80: members[0].State, 26: "…/db/terraform.tfstate", 12: "…/db/…"} {
		if got := shared.fit(&members[0], width); got != want {
			t.Errorf("in %d cells: got %q, want %q", width, got, want)
		}
	}
}
