package watch

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfplan"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

type fakeClock struct{ elapsed time.Duration }

func (c *fakeClock) Now() time.Time { return time.Unix(0, 0).Add(c.elapsed) }

func (c *fakeClock) After(d time.Duration) <-chan time.Time {
	c.elapsed += max(d, 0)
	ready := make(chan time.Time, 1)
	ready <- c.Now()
	return ready
}

// play gives each directory its results in turn, and stops when one runs out.
// A digit is drift with that value, and n is no state.
func play(t *testing.T, interval time.Duration, refusals int, scripts ...string) (printed, notified []string) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	clock := &fakeClock{}
	line := func(r Report) string {
		return fmt.Sprint(clock.elapsed, " ", r.Dir, " ", r.Status, " ", r.Added, r.Changed, r.Resolved)
	}
	err := Loop{
		Dirs: []string{"a", "b"}[:len(scripts)], Interval: interval, Clock: clock,
		Check: func(_ context.Context, dir string) Result {
			script := &scripts[dir[0]-'a']
			if *script == "" {
				cancel()
				return Result{Status: Failed}
			}
			step := (*script)[0]
			*script = (*script)[1:]
			if status, ok := map[byte]Status{'c': Clean, 'b': Busy, 'f': Failed}[step]; ok {
				return Result{Status: status}
			}
			if step == 'n' {
				return Result{Status: Failed, noState: true}
			}
			return Result{Status: Drift, digests: digests{"x": {step}}}
		},
		Print: func(r Report) error { printed = append(printed, line(r)); return nil },
		Notify: func(_ context.Context, r Report) bool {
			notified = append(notified, line(r))
			return len(notified) > refusals
		},
	}.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	return printed, notified
}

func TestLoopReportsOnlyNews(t *testing.T) {
	for name, test := range map[string]struct {
		interval      time.Duration
		scripts, want []string
	}{
		"drift": {time.Minute, []string{"cc1122cc"},
			[]string{"0s a clean [] [] []", "2m0s a drift [x] [] []", "4m0s a drift [] [x] []", "6m0s a clean [] [] [x]"}},
		// 0.5 + 1 + 2 + 4 + 8 + 15 + 15 minutes, and then from the start again.
		"backoff": {time.Minute, []string{"1fffffff1f1"},
			[]string{"0s a drift [] [] []", "1m0s a error [] [] []", "46m30s a drift [] [] []", "47m30s a error [] [] []", "48m0s a drift [] [] []"}},
		"a state lost in an outage": {time.Minute, []string{"fnnfn"}, []string{"0s a error [] [] []", "30s a error [] [] []"}},
		"an apply":                  {time.Minute, []string{"cbbc"}, []string{"0s a clean [] [] []"}},
		"a stale lock": {30 * time.Minute, []string{"cbbbbc"},
			[]string{"0s a clean [] [] []", "1h30m0s a busy [] [] []", "2h30m0s a clean [] [] []"}},
		"another's outage": {time.Minute, []string{"ffffffff", "ccc1"},
			[]string{"0s a error [] [] []", "0s b clean [] [] []", "3m0s b drift [x] [] []"}},
	} {
		t.Run(name, func(t *testing.T) {
			printed, _ := play(t, test.interval, 0, test.scripts...)
			if diff := cmp.Diff(test.want, printed); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestLoopRepeatsAFailedNotification(t *testing.T) {
	_, notified := play(t, time.Minute, 1, "c1111")
	if diff := cmp.Diff([]string{"1m0s a drift [x] [] []", "2m0s a drift [x] [] []"}, notified); diff != "" {
		t.Error(diff)
	}
}

func TestDigestSeesOnlyValuesThatThePlanSets(t *testing.T) {
	const base = `{"before": {"tags": {"k": "drifted"}, "used": 1, "nodes": [{"seen": "monday"}]},
		"after": {"tags": {"k": "wanted"}, "used": 1, "nodes": [{}]}, "after_unknown": {"nodes": [{"seen": true}]}}`
	of := func(text string, scratch bool) digests {
		var values tfjson.Change
		if err := json.Unmarshal([]byte(text), &values); err != nil {
			t.Fatal(err)
		}
		change := tfplan.Change{Address: "a.b", Kind: tfplan.KindUpdate, ScratchPath: scratch, Values: &values}
		return digest([]verify.Finding{{Change: change}})
	}
	for _, test := range []struct {
		value         string
		scratch, same bool
	}{{"drifted", false, false}, {"wanted", false, false}, {"1", false, true}, {"monday", false, true}, {"wanted", true, true}, {"drifted", true, false}} {
		edited := strings.ReplaceAll(base, test.value, "2")
		if same := maps.Equal(of(base, test.scratch), of(edited, test.scratch)); same != test.same {
			t.Errorf("%+v: the digests are equal: %t", test, same)
		}
	}
}

func TestWhatADataSourceFetchesIsNotNews(t *testing.T) {
	of := func(date string) digests {
		read := &tfjson.Change{After: map[string]any{"date": date}}
		return digest([]verify.Finding{{Change: tfplan.Change{Address: "data.a.b", Kind: tfplan.KindRead, Values: read}}})
	}
	if !maps.Equal(of("monday"), of("tuesday")) {
		t.Error("the digests differ")
	}
}

func TestCommandRunsWithoutAShell(t *testing.T) {
	for _, line := range []string{"", "cat | cat", "cat > out", "cat 'open", "./absent"} {
		if _, err := ParseCommand(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
	command, err := ParseCommand(`sh -c 'echo "$0"; cat' "$HOME x"`)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := command.Run(t.Context(), "$(date)", &out); err != nil || out.String() != "$HOME x\n$(date)" {
		t.Errorf("got %q, %v", out.String(), err)
	}
}
