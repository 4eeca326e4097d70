package preview

import (
	"encoding/json"
	"fmt"
	"strings"

	textdiff "github.com/rogpeppe/go-internal/diff"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/display"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

const (
	longValue = 80 // bytes, above which a value is shown by what changed in it
	around    = 20 // characters kept on each side of a change within a line
)

// describe shows a change between masked values: whole if they are short, and otherwise by what changed in them.
func describe(before, after json.RawMessage) (summary string, details []string) {
	a := jsonspan.Value(before)
	b := jsonspan.Value(after)
	long := max(len(a), len(b)) > longValue
	if a.Kind() == jsonspan.String && b.Kind() == jsonspan.String && a.Str() != secret.Mask && b.Str() != secret.Mask {
		x := a.Str()
		y := b.Str()
		if x == y && long {
			return "(a sensitive part changed)", nil
		}
		if details, ok := documentChanges([]byte(x), []byte(y)); ok && len(details) > 0 {
			return "(JSON)", details
		} else if ok && x != y {
			return "(the same JSON, laid out differently)", nil
		}
		if x != y && strings.Contains(strings.TrimSpace(x)+strings.TrimSpace(y), "\n") {
			return "(text)", lineChanges(x, y)
		}
		if long {
			return excerpts(x, y), nil
		}
	} else if long {
		if details, ok := documentChanges(before, after); ok && len(details) > 0 {
			return "(in part)", details
		}
	}
	return shown(before) + " -> " + shown(after), nil
}

// documentChanges lists what differs between two JSON objects, or two arrays.
func documentChanges(before, after []byte) (details []string, ok bool) {
	a, errA := jsonspan.Parse(before)
	b, errB := jsonspan.Parse(after)
	if errA != nil || errB != nil || a.Kind() != b.Kind() || (a.Kind() != jsonspan.Object && a.Kind() != jsonspan.Array) {
		return nil, false
	}
	changes, err := diff.AlignedValues(before, after)
	for _, change := range changes {
		summary, inner := describe(change.Before, change.After)
		details = append(details, termtext.Line(change.Path.String())+": "+summary)
		for _, line := range inner {
			details = append(details, "  "+line)
		}
	}
	return details, err == nil
}

// lineChanges is a unified diff without its header.
func lineChanges(before, after string) (details []string) {
	if !strings.HasSuffix(before, "\n") && !strings.HasSuffix(after, "\n") {
		before += "\n"
		after += "\n"
	}
	_, hunks, _ := strings.Cut(string(textdiff.Diff("", []byte(before), "", []byte(after))), "\n@@")
	for line := range strings.Lines("@@" + hunks) {
		line = termtext.Line(strings.TrimSuffix(line, "\n"))
		if line[0] != '@' && line[0] != '\\' {
			line = line[:1] + " " + line[1:]
		}
		details = append(details, line)
	}
	return details
}

// excerpts leaves out most of the start and the end that two strings share.
func excerpts(before, after string) string {
	a := []rune(before)
	b := []rune(after)
	start := 0
	end := 0
	shorter := min(len(a), len(b))
	for start < shorter && a[start] == b[start] {
		start++
	}
	for start+end < shorter && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	start = max(start-around, 0)
	end = max(end-around, 0)
	cut := func(text []rune) string {
		part := display.String(string(text[start : len(text)-end]))
		if start > 0 {
			part = "..." + part
		}
		if end > 0 {
			part += "..."
		}
		return part
	}
	return fmt.Sprintf("%s -> %s", cut(a), cut(b))
}
