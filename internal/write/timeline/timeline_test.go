package timeline_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
)

// bucket keeps versions in memory, oldest first. Their IDs are v0, v1 and so on.
type bucket struct {
	backend.Store
	contents  []string
	denied    string
	encrypted bool
	fetches   atomic.Int32
}

func (b *bucket) Location() string { return "test://state" }

func (b *bucket) Encrypted() bool { return b.encrypted }

func (b *bucket) Versions(context.Context) (versions []backend.Version, _ error) {
	for i, content := range slices.Backward(b.contents) {
		versions = append(versions, backend.Version{ID: fmt.Sprint("v", i), Time: time.Unix(int64(i), 0), Size: int64(len(content)), Current: i == len(b.contents)-1})
	}
	return versions, nil
}

func (b *bucket) ReadVersion(_ context.Context, id string) ([]byte, error) {
	b.fetches.Add(1)
	if id == b.denied {
		return nil, errors.New("denied")
	}
	var i int
	_, err := fmt.Sscanf(id, "v%d", &i)
	return []byte(b.contents[i]), err
}

// state takes objects as NAME=ID, or NAME=ID=VALUE.
func state(lineage string, serial int, objects ...string) string {
	var resources []string
	for _, object := range objects {
		parts := strings.Split(object+"=", "=")
		resources = append(resources, fmt.Sprintf(`{"mode":"managed","type":"a_b","name":%q,"provider":"provider[\"registry.terraform.io/hashicorp/a\"]",`+
			`"instances":[{"schema_version":0,"attributes":{"id":%q,"tags":{"key-%s":true}}}]}`, parts[0], parts[1], parts[2]))
	}
	return fmt.Sprintf(`{"version":4,"serial":%d,"lineage":%q,"resources":[%s]}`, serial, lineage, strings.Join(resources, ","))
}

func newBucket(t *testing.T, contents ...string) *bucket {
	t.Setenv("TFSURGEON_HOME", t.TempDir())
	return &bucket{contents: contents}
}

func (b *bucket) read(t *testing.T, limit, wantFetches int) *timeline.Log {
	t.Helper()
	b.fetches.Store(0)
	log, err := timeline.Read(t.Context(), session.New(session.Options{}, session.Listener{}), locate.Target{Store: b}, limit)
	if err != nil {
		t.Fatal(err)
	}
	if got := int(b.fetches.Load()); got != wantFetches {
		t.Errorf("%d fetches, want %d", got, wantFetches)
	}
	return log
}

func wantStory(t *testing.T, log *timeline.Log, address string, want ...string) {
	t.Helper()
	events, err := log.Object(address)
	var got []string
	for _, e := range slices.Backward(events) {
		got = append(got, fmt.Sprintf("%s %s %s; %s", e.Entry.Version, e.Address, e.Describe(), e.RestoreFrom))
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("%s: got %q, %v\nwant %q", address, got, err, want)
	}
}

func TestFollowsAnObjectThroughSwapsAndAbsence(t *testing.T) {
	b := newBucket(t,
		state("l", 1, "a=1", "b=2"),
		state("l", 2, "a=2", "b=1"),
		state("l", 3, "a=2"),
		state("l", 4, "a=2", "c=1"),
		state("l", 5, "a=2", "c=1=x"),
		state("l", 6, "a=2", "c=9=x"),
	)
	for _, fetches := range []int{6, 0} {
		log := b.read(t, timeline.All, fetches)
		wantStory(t, log, "a_b.c",
			"v0 a_b.a appeared; version:v0",
			"v1 a_b.b moved from a_b.a; version:v1",
			"v2 a_b.b went; version:v1",
			"v3 a_b.c appeared, with the ID that a_b.b had; version:v3",
			"v4 a_b.c changed: tags; version:v4",
			"v5 a_b.c was replaced: id; version:v5",
		)
		if gaps := log.Gaps(); len(gaps) > 0 {
			t.Errorf("gaps: %q", gaps)
		}
	}
	b.contents = append(b.contents, state("l", 7))
	b.read(t, timeline.All, 2)
}

func TestNamesEveryGap(t *testing.T) {
	b := newBucket(t,
		state("l", 4, "a=1"),
		`{"version":4,"seri`,
		state("l", 6),
		state("l", 7, "a=1"),
		state("l", 11, "a=1"),
		state("other", 1, "a=1"),
		`{"serial":2,"lineage":"other","encrypted_data":"eA==","encryption_version":"v0"}`,
	)
	b.denied = "v2"
	log := b.read(t, timeline.All, 7)
	gaps := strings.Join(log.Gaps(), "\n")
	for _, want := range []string{"before serial 4", "v1 cannot be read", "v2 cannot be read: denied", "serials 8 to 10", "v5 starts a new lineage", "v6 cannot be read: it is encrypted"} {
		if !strings.Contains(gaps, want) || !log.Unread() {
			t.Errorf("want %q in:\n%s", want, gaps)
		}
	}

	// A failure is not remembered, so what it hid shows once it is over.
	b.denied = ""
	wantStory(t, b.read(t, timeline.All, 5), "a_b.a", "v0 a_b.a was there already; version:v0", "v2 a_b.a went; version:v0", "v3 a_b.a came back; version:v3")
}

func TestALimitFetchesOneMoreToCompareWith(t *testing.T) {
	b := newBucket(t, state("l", 1), state("l", 2), state("l", 3, "a=1"), state("l", 4))
	log := b.read(t, 1, 2)
	if len(log.Entries) != 1 || log.Entries[0].Summary() != "- a_b.a" || log.Whole != 4 || len(log.Gaps()) > 0 {
		t.Errorf("%+v", log)
	}
}

func TestTheCacheHoldsNoValueAndMayBeDamaged(t *testing.T) {
	b := newBucket(t, state("the-lineage", 1, "a=the-id=old"), state("the-lineage", 2, "a=the-id=new"))
	stored := func() []string {
		paths, _ := filepath.Glob(filepath.Join(os.Getenv("TFSURGEON_HOME"), "timeline", "*.json"))
		return paths
	}
	b.encrypted = true
	b.read(t, timeline.All, 2)
	if len(stored()) > 0 {
		t.Fatal("an encrypted state was cached")
	}

	b.encrypted = false
	b.read(t, timeline.All, 2)
	data, err := os.ReadFile(stored()[0])
	if err != nil {
		t.Fatal(err)
	}
	for _, value := range []string{"the-lineage", "the-id", "key-old", "key-new"} {
		if strings.Contains(string(data), value) {
			t.Errorf("%q is in %s", value, data)
		}
	}
	if err := os.WriteFile(stored()[0], data[:len(data)/2], 0o600); err != nil {
		t.Fatal(err)
	}
	wantStory(t, b.read(t, timeline.All, 2), "a_b.*", "v0 a_b.a appeared; version:v0", "v1 a_b.a changed: tags; version:v1")
}
