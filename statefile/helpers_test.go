package statefile_test

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// failer is a *testing.T or a *rapid.T.
type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func must(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t failer, got, want T) {
	t.Helper()
	if difference := cmp.Diff(want, got); difference != "" {
		t.Fatalf("(-want +got):\n%s", difference)
	}
}

func wantError(t failer, err error, says string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), says) {
		t.Fatalf("got error %v, want one that says %q", err, says)
	}
}

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(testenv.Fixture(t, name))
	must(t, err)
	return data
}

func parse(t failer, data []byte) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(data)
	must(t, err)
	return state
}

func editor(t failer, data []byte) *statefile.Editor {
	t.Helper()
	e, err := parse(t, data).Edit()
	must(t, err)
	return e
}

func result(t failer, e *statefile.Editor) *statefile.State {
	t.Helper()
	data, err := e.Bytes()
	must(t, err)
	return parse(t, data)
}

// ref reads "ADDR" or "ADDR@DEPOSED".
func ref(text string) statefile.Ref {
	text, deposed, _ := strings.Cut(text, "@")
	addr, err := statefile.ParseAddr(text)
	if err != nil {
		panic(err)
	}
	return statefile.Ref{Addr: addr, Deposed: deposed}
}

func path(text string) statefile.Path {
	p, err := statefile.ParsePath(text)
	if err != nil {
		panic(err)
	}
	return p
}

func moves(pairs ...string) (list []statefile.Move) {
	for i := 0; i < len(pairs); i += 2 {
		list = append(list, statefile.Move{From: ref(pairs[i]), To: ref(pairs[i+1])})
	}
	return list
}

// inventory lists each object as "REF ID", with "!" after a tainted one.
func inventory(objects []*statefile.Object) (lines []string) {
	for _, o := range objects {
		line := o.Addr().String()
		if o.Ref().Deposed != "" {
			line += "@" + o.Ref().Deposed
		}
		if line += " " + o.ID(); o.Tainted() {
			line += "!"
		}
		lines = append(lines, line)
	}
	return lines
}

func compact(t failer, data []byte) string {
	t.Helper()
	var out bytes.Buffer
	must(t, json.Compact(&out, data))
	return out.String()
}

// layouts are the ways in which tools and people lay a state out.
var layouts = map[string]func([]byte) []byte{
	"two spaces":  indentWith("  ", "\n"),
	"four spaces": indentWith("    ", "\n"),
	"tabs, CRLF":  indentWith("\t", "\r\n"),
	"one line": func(data []byte) []byte {
		var out bytes.Buffer
		_ = json.Compact(&out, data)
		return append(out.Bytes(), '\n')
	},
}

func indentWith(indent, newline string) func([]byte) []byte {
	return func(data []byte) []byte {
		var out bytes.Buffer
		_ = json.Indent(&out, bytes.TrimSpace(data), "", indent)
		return bytes.ReplaceAll(append(out.Bytes(), '\n'), []byte("\n"), []byte(newline))
	}
}
