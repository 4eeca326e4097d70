package compat

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "add new lines to the lists in testdata; none is ever removed")

// list is the facts of one kind that hold today, one a line.
type list struct {
	lines []string
	// implied are weaker facts that hold too. They satisfy a recorded line, and are not recorded.
	implied []string
}

func (l *list) addf(format string, args ...any) {
	l.lines = append(l.lines, fmt.Sprintf(format, args...))
}

func (l *list) check(t *testing.T, name string) {
	t.Helper()
	if t.Failed() {
		t.Fatalf("%s is not compared, since today's list is incomplete", name)
	}
	if err := l.compare(filepath.Join("testdata", name), *update); err != nil {
		t.Error(err)
	}
}

func (l *list) compare(path string, record bool) (problems error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' })
	if lost := without(recorded, slices.Concat(l.lines, l.implied)); len(lost) > 0 {
		problems = fmt.Errorf("this is a compatibility break: %s promises what has been removed or changed. Restore it, and add the new form beside it:\n- %s",
			path, strings.Join(lost, "\n- "))
	}
	switch added := without(l.lines, recorded); {
	case len(added) == 0:
		return problems
	case record:
		return errors.Join(problems, os.WriteFile(path, []byte(strings.Join(sortedSet(append(recorded, added...)), "\n")+"\n"), 0o644))
	default:
		return errors.Join(problems, fmt.Errorf("%s lacks what is new. If it can be kept for ever, run this to record it: go test ./e2e/compat -update\n+ %s",
			path, strings.Join(added, "\n+ ")))
	}
}

func sortedSet(lines []string) []string { return slices.Compact(slices.Sorted(slices.Values(lines))) }

func without(lines, others []string) []string {
	others = sortedSet(others)
	return slices.DeleteFunc(sortedSet(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}

func TestRecordingNeverHidesABreak(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "list.txt")
	for _, step := range []struct {
		today        list
		record       bool
		stored       string
		breaks, adds bool
	}{
		{list{lines: []string{"b", "a", "b"}}, true, "a\nb\n", false, false},
		{list{lines: []string{"a", "b", "c"}}, false, "a\nb\n", false, true},
		{list{lines: []string{"a"}}, false, "a\nb\n", true, false},
		{list{lines: []string{"a"}, implied: []string{"b", "z"}}, false, "a\nb\n", false, false},
		{list{lines: []string{"a", "c"}}, false, "a\nb\n", true, true},
		{list{lines: []string{"a", "c"}}, true, "a\nb\nc\n", true, false},
	} {
		message := fmt.Sprint(step.today.compare(path, step.record))
		if strings.Contains(message, "compatibility break") != step.breaks || strings.Contains(message, "run this to record it") != step.adds {
			t.Errorf("%+v: %s", step, message)
		}
		if stored := string(read(t, path)); stored != step.stored {
			t.Errorf("%+v: the list holds %q", step, stored)
		}
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}
