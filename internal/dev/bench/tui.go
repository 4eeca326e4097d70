//go:build unix

package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
)

// stroke is a key, and the text whose appearance shows that it has been answered.
type stroke struct{ key, shows string }

// session is one run of the TUI. A key's time runs until the emulator shows its effect, so it includes waiting for a frame.
type session struct {
	terminal             *emulator.Terminal
	err                  error
	first, list, scan    time.Duration
	keystrokes, searches []time.Duration
	megabytes            float64
}

func (w *workbench) reportTUI(runs int) error {
	wide := filepath.Join(w.dir, "one-resource")
	instances := w.instances / 2
	if err := writeOneResource(wide, instances); err != nil {
		return err
	}
	title := fmt.Sprintf("%d instances, %.0f MB", w.instances, w.megabytes)
	if err := w.reportSessions(title, filepath.Join(w.dir, "original"), runs, (*session).browseModules); err != nil {
		return err
	}
	return w.reportSessions(fmt.Sprintf("one resource of %d instances", instances), wide, runs, func(s *session) { s.browseInstances(instances) })
}

func (w *workbench) reportSessions(title, state string, runs int, use func(*session)) error {
	info, err := os.Stat(state)
	if err != nil {
		return err
	}
	var first, list, scan, keystrokes, searches []time.Duration
	var peak float64
	for range runs {
		s, err := w.runSession(state, use)
		if err != nil {
			return fmt.Errorf("tui: %w", err)
		}
		first = append(first, s.first)
		list = append(list, s.list)
		scan = append(scan, s.scan)
		peak = max(peak, s.megabytes)
		keystrokes = append(keystrokes, s.keystrokes...)
		searches = append(searches, s.searches...)
	}
	fmt.Printf("\n### TUI, %s\n\n| | Median ms | Slowest ms |\n|---|--:|--:|\n", title)
	for _, row := range []struct {
		name  string
		times []time.Duration
	}{{"list", list}, {"first screen", first}, {"keystroke", keystrokes}, {"search update", searches}, {"search of every value, to its end", scan}} {
		fmt.Printf("| %s | %.0f | %.0f |\n", row.name, median(row.times), milliseconds(slices.Max(row.times)))
	}
	const instant = 50 // ms
	fmt.Print(targetsHeading)
	printTarget("first screen ÷ list: wall", "%.2f", median(first)/median(list), 1.5)
	printTarget("slowest keystroke: ms", "%.0f", milliseconds(slices.Max(keystrokes)), instant)
	printTarget("slowest search update: ms", "%.0f", milliseconds(slices.Max(searches)), instant)
	printTarget("tui: peak MB", "%.0f", peak, 3*float64(info.Size())/1e6+memoryAllowance)
	return nil
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func median(times []time.Duration) float64 {
	return milliseconds(slices.Sorted(slices.Values(times))[len(times)/2])
}

func (w *workbench) runSession(state string, use func(*session)) (s *session, err error) {
	s = &session{}
	start := time.Now()
	if err := w.command(w.dir, "tfsurgeon", "list", "--state", state).Run(); err != nil {
		return nil, err
	}
	s.list = time.Since(start)
	start = time.Now()
	if s.terminal, err = emulator.Start(w.command(w.dir, "tfsurgeon", "tui", "--state", state), 80, 24); err != nil {
		return nil, err
	}
	defer s.terminal.Close()
	s.press(stroke{"", " objects "})
	s.first = time.Since(start)
	use(s)
	// The doctor's screen waits for its findings, so that the peak includes them.
	s.press(stroke{emulator.Esc + "D", "─ Doctor"})
	s.await("the findings", func(screen string) bool { return !strings.Contains(screen, "Examining") })
	s.terminal.Press("q")
	if _, err := s.terminal.Wait(time.Minute); s.err != nil || err != nil {
		return nil, cmp.Or(s.err, err)
	}
	s.megabytes = peakMegabytes(s.terminal.Cmd.ProcessState)
	return s, nil
}

// runInTerminal drives the TUI, and then quits it.
func runInTerminal(cmd *exec.Cmd, drive func(*session)) error {
	terminal, err := emulator.Start(cmd, 80, 24)
	if err != nil {
		return err
	}
	defer terminal.Close()
	s := &session{terminal: terminal}
	drive(s)
	if s.err != nil {
		return s.err
	}
	terminal.Press("q")
	_, err = terminal.Wait(time.Minute)
	return err
}

func (s *session) await(what string, check func(screen string) bool) {
	if s.err != nil {
		return
	}
	if err := s.terminal.Await(time.Minute, check); err != nil {
		s.err = fmt.Errorf("waiting for %s: %w:\n%s", what, err, s.terminal.Screen())
	}
}

func (s *session) press(strokes ...stroke) (times []time.Duration) {
	for _, next := range strokes {
		start := time.Now()
		s.terminal.Press(next.key)
		s.await(next.shows, func(screen string) bool { return strings.Contains(screen, next.shows) })
		times = append(times, time.Since(start))
	}
	return times
}

// browseModules starts at once, while the findings and secrets are still being gathered.
func (s *session) browseModules() {
	s.keystrokes = s.press(stroke{"j", "─ module.m01 "}, stroke{"l", "aws_iam_role.r00001"}, stroke{"j", "─ module.m01.aws_iam_role.r00001"},
		stroke{"z", "▸ module.m02"}, stroke{"G", "─ module.m49 "}, stroke{"z", "▾ module.m49"}, stroke{"G", `["k3"] `}, stroke{"*", " marked"},
		stroke{emulator.Esc, " objects ─"}, stroke{"g", "─ module.m00 "}, stroke{"/", "an address or a value"})
	s.search("m0", stroke{"7", "─ module.m07 "})
	s.search("m07 role 0", stroke{"5", "─ module.m07.aws_iam_role.r00057"})
	s.search("m", stroke{emulator.Backspace, "an address or a value"})
	s.search("m9", stroke{"s", "─ module.m09.aws_"})
	s.search("m9ssm", stroke{"#", "─ 0 "})
	s.searchValues("us-east")
}

func (s *session) browseInstances(count int) {
	last := fmt.Sprintf("─ terraform_data.many[%d]", count-1)
	s.keystrokes = s.press(stroke{"l", "▾ terraform_data.many"}, stroke{"j", "─ terraform_data.many[0]"}, stroke{"G", last}, stroke{"*", " marked"},
		stroke{"h", "─ terraform_data.many "}, stroke{"h", "▸ terraform_data.many"}, stroke{"/", "an address or a value"})
	s.search("[4", stroke{"2", "─ terraform_data.many[42]"})
	s.search("tdm7", stroke{"7", "─ terraform_data.many[77]"})
	s.searchValues("us-east")
}

// search times the last key of a query, while the search of the keys before it may still run.
func (s *session) search(before string, last stroke) {
	s.terminal.Press(emulator.CtrlU + before)
	s.await("the query", func(screen string) bool {
		return strings.Contains(strings.ReplaceAll(screen, "\n", " "), "/"+before+" ") && !strings.Contains(screen, last.shows)
	})
	s.searches = append(s.searches, s.press(last)...)
}

// searchValues looks for what every object holds, so that each is masked, and moves through the hits meanwhile.
func (s *session) searchValues(text string) {
	start := time.Now()
	s.press(stroke{emulator.CtrlU + text, "arn = "})
	s.keystrokes = append(s.keystrokes, s.press(stroke{emulator.Enter, "esc tree"}, stroke{emulator.Tab, "tab tree"}, stroke{emulator.Tab, "esc tree"})...)
	s.await("the search to end", func(screen string) bool { return strings.Contains(screen, " found") })
	s.scan = time.Since(start)
}
