package timeline

import (
	"slices"
	"testing"
	"time"
)

func TestAVersionWhoseTimeIsRoundedDownFollowsWhatItsTransactionFound(t *testing.T) {
	second := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	began := second.Add(400 * time.Millisecond)
	found := &point{Entry: Entry{Time: began}, header: &header{Content: "old"}}
	written := &point{Entry: Entry{Time: began}, header: &header{Content: "new"}}
	version := &point{Entry: Entry{Time: second}, header: &header{Content: "new"}}
	if line := withCopies([]*point{version}, []*point{found, written}); !slices.Equal(line, []*point{found, version}) {
		t.Errorf("%d points, starting with %q", len(line), line[0].header.Content)
	}
}
