package salvage_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

func fixture(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(testenv.Fixture(t, "damaged/"+name+".tfstate"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func read(t testing.TB, text string) *salvage.Reading {
	t.Helper()
	reading, err := salvage.Read([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return reading
}

func parse(t testing.TB, text []byte) *statefile.State {
	t.Helper()
	state, err := statefile.Parse(text)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, text)
	}
	return state
}

// resources spells objects given as NAME=ID or NAME=ID=VALUE, one a line.
func resources(objects string) string {
	var lines []string
	for _, object := range strings.Fields(objects) {
		parts := append(strings.Split(object, "="), "")
		lines = append(lines, fmt.Sprintf(`{"mode":"managed","type":"t","name":%q,"provider":"provider[\"registry.terraform.io/a/t\"]",`+
			`"instances":[{"schema_version":0,"attributes":{"id":%q,"v":%q}}]}`, parts[0], parts[1], parts[2]))
	}
	return strings.Join(lines, ",\n") + "\n"
}

func head(serial int) string {
	return fmt.Sprintf("{\"version\":4,\"serial\":%d,\"lineage\":\"l\",\"resources\":[\n", serial)
}

func stateOf(serial int, objects string) string { return head(serial) + resources(objects) + "]}\n" }

// offered spells each option as NAME(OBJECT...), after a ! if the first loses nothing.
func offered(t testing.TB, d *salvage.Dilemma) string {
	t.Helper()
	var words []string
	if d.Lossless {
		words = append(words, "!")
	}
	for _, option := range d.Options {
		var objects []string
		for _, o := range parse(t, option.Text).Objects() {
			value, _ := o.Attribute(statefile.Path{statefile.StringKey("v")})
			objects = append(objects, strings.TrimSuffix(o.Addr().Name+"="+o.ID()+"="+strings.Trim(string(value), `"`), "="))
		}
		words = append(words, option.Name+"("+strings.Join(objects, " ")+")")
	}
	return strings.Join(words, " ")
}

func TestWrappingIsRemovedAndNothingElse(t *testing.T) {
	t.Parallel()
	clean := fixture(t, "clean")
	prefixed := func(format string) (text string) {
		for i, line := range slices.Collect(strings.Lines(clean)) {
			text += fmt.Sprintf(format, i*7) + line
		}
		return text
	}
	for name, c := range map[string]struct {
		text string
		want salvage.Code
	}{
		"fences":        {"Here it is:\n```json\n" + clean + "```\n", salvage.LogLines},
		"JSON logs":     {`{"@level":"info","version":"1.2"}` + "\n" + clean + `{"done":true}`, salvage.LogLines},
		"braces in log": {"{broken log\n" + clean, salvage.LogLines},
		"same line":     {"stdout: " + clean, salvage.LogLines},
		"timestamps":    {prefixed("2026-01-02T03:04:05.%dZ "), salvage.LinePrefix},
		"colours":       {prefixed("\x1b[3%dmtf_1 |\x1b[0m "), salvage.LinePrefix},
		"NULs":          {"\x00\x00\x00\x00\x00" + clean + "\x00", salvage.NULBytes},
		"commas":        {strings.Replace(clean, "null\n}", "null,\n}", 1), salvage.TrailingComma},
		"Latin-1":       {fixture(t, "latin1-byte"), salvage.NotUTF8},
		"mark":          {fixture(t, "bom-utf8"), salvage.Encoding},
	} {
		got := read(t, c.text)
		if string(got.Text) != clean || len(got.Cleaned) != 1 || got.Cleaned[0].Code != c.want {
			t.Errorf("%s: got %v and %v; the text is the original: %t", name, got.Cleaned, got.Dilemma, string(got.Text) == clean)
		}
	}
}

func TestCommasInStringsStay(t *testing.T) {
	t.Parallel()
	want := stateOf(1, `a=1=\",]`)
	if got := read(t, strings.Replace(want, "\n]}", ",\n]}", 1)); string(got.Text) != want {
		t.Errorf("got %s", got.Text)
	}
}

func TestDilemmas(t *testing.T) {
	t.Parallel()
	conflict := func(ours, theirs string) string {
		return head(1) + "<<<<<<< HEAD\n" + resources(ours) + "=======\n" + resources(theirs) + ">>>>>>> other\n]}\n"
	}
	abc := stateOf(1, "a=1 b=2 c=3")
	inB := strings.Index(abc, `"id":"2"`)
	for name, c := range map[string]struct {
		text string
		code salvage.Code
		want string
	}{
		"one side has all":    {conflict("a=1 b=2", "a=1"), salvage.GitConflict, "! ours(a=1 b=2) theirs(a=1)"},
		"sides add":           {conflict("a=1", "b=2"), salvage.GitConflict, "! union(a=1 b=2) ours(a=1) theirs(b=2)"},
		"same ID, other data": {conflict("a=none=x", "a=none=y"), salvage.GitConflict, "ours(a=none=x) theirs(a=none=y)"},
		"a side moved it":     {conflict("a=1", "b=1"), salvage.GitConflict, "ours(a=1) theirs(b=1)"},
		"sides add and collide": {conflict("a=1 b=2", "a=9 c=3"), salvage.GitConflict,
			"union-theirs(a=9 b=2 c=3) union-ours(a=1 b=2 c=3) ours(a=1 b=2) theirs(a=9 c=3)"},
		"diff3 and CRLF": {strings.ReplaceAll(strings.Replace(conflict("a=1", "b=2"), "=======", "||||||| base\n"+resources("z=0")+"=======", 1), "\n", "\r\n"),
			salvage.GitConflict, "! union(a=1 b=2) ours(a=1) theirs(b=2)"},
		"later record":          {stateOf(2, "a=1=new") + stateOf(1, "a=1=old"), salvage.Concatenated, "1(a=1=new) 2(a=1=old)"},
		"replaced object":       {stateOf(1, "a=1") + stateOf(2, "a=2"), salvage.Concatenated, "1(a=1) 2(a=2)"},
		"other lineage":         {stateOf(1, "a=1") + strings.Replace(stateOf(2, "b=2"), `"l"`, `"m"`, 1), salvage.Concatenated, "1(a=1) 2(b=2)"},
		"cut, then whole":       {abc[:inB+5] + stateOf(2, "a=1 b=2"), salvage.Concatenated, "! 2(a=1 b=2) 1(a=1)"},
		"whole, then later cut": {stateOf(0, "a=1") + abc[:inB], salvage.Concatenated, "1(a=1) 2(a=1)"},
		"known tail":            {abc + abc[inB:], salvage.GarbageTail, "! drop(a=1 b=2 c=3)"},
		"tail with more":        {stateOf(2, "a=1 b=2") + abc[inB:], salvage.GarbageTail, "drop(a=1 b=2) union(a=1 b=2 c=3)"},
		"tail with half more":   {stateOf(2, "a=1 c=3") + abc[inB:], salvage.GarbageTail, "drop(a=1 c=3)"},
		"cut":                   {abc[:inB], salvage.Truncated, "salvage(a=1)"},
		"cut, then NULs":        {abc[:inB] + "\x00\x00", salvage.Truncated, "salvage(a=1)"},
		"cut after the list":    {abc[:len(abc)-2], salvage.Truncated, "! salvage(a=1 b=2 c=3)"},
		"hole":                  {abc[:inB] + "\x00\x00\x00" + abc[inB+3:], salvage.BrokenJSON, "salvage(a=1 c=3)"},
		"lost start":            {abc[inB:], salvage.BrokenJSON, "salvage(c=3)"},
		"spoiled but valid":     {"\x18" + abc[1:], salvage.Interrupted, "salvage(a=1 b=2 c=3)"},
		"spoiled with a tail":   {"\x18" + abc[1:] + abc[inB:], salvage.Interrupted, "drop(a=1 b=2 c=3)"},
	} {
		d := read(t, c.text).Dilemma
		if d == nil {
			t.Errorf("%s: no dilemma", name)
		} else if got := offered(t, d); got != c.want || d.Code != c.code {
			t.Errorf("%s: got %s %s, want %s %s", name, d.Code, got, c.code, c.want)
		}
	}
}

func TestBackups(t *testing.T) {
	t.Parallel()
	cut, _, _ := strings.Cut(stateOf(5, "a=1=new b=2 c=3"), `"id":"3"`)
	reading := read(t, cut)
	best := reading.Best([]salvage.Backup{
		{Name: "stranger", State: parse(t, []byte(strings.Replace(stateOf(9, "z=1"), `"l"`, `"m"`, 1)))},
		{Name: "older", State: parse(t, []byte(stateOf(3, "a=1")))},
		{Name: "newer", State: parse(t, []byte(stateOf(4, "a=1=old c=3")))},
	})
	reading.Offer(*best)
	if got, want := offered(t, reading.Dilemma), "salvage(a=1=new b=2) restore(a=1=old c=3) combine(a=1=new b=2 c=3)"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	for i, want := range []string{"only the backup has t.c", "only the damaged file has t.b; the two differ on t.a", "add t.c of newer"} {
		if got := reading.Dilemma.Options[i].Summary; !strings.Contains(got, want) {
			t.Errorf("want %q in %q", want, got)
		}
	}
}

// Each cut keeps exactly the objects that lie wholly before it.
func TestEveryCut(t *testing.T) {
	t.Parallel()
	const legacy = `{"version":3,"serial":12,"lineage":"l","modules":[{"path":["root"],"outputs":{},"resources":{` +
		`"t.a":{"type":"t","primary":{"id":"1"}},"t.b":{"type":"t","primary":{"id":"2"}}}}]}`
	for _, text := range []string{strings.TrimSpace(fixture(t, "clean")), legacy} {
		whole := parse(t, []byte(text))
		for cut := range len(text) {
			reading := read(t, text[:cut])
			if reading.Dilemma == nil || reading.Serial != 0 && reading.Serial != whole.Serial() {
				t.Fatalf("cut at %d: got %+v", cut, reading)
			}
			kept := statefile.New()
			if len(reading.Dilemma.Options) > 0 {
				kept = parse(t, reading.Dilemma.Options[0].Text)
			}
			for _, o := range whole.Objects() {
				end := strings.Index(text, string(o.JSON())) + len(o.JSON())
				if whole.Version() < 4 {
					end++ // its resource may go on to list deposed objects
				}
				got := kept.Object(o.Ref())
				if (got != nil) != (end <= cut) || got != nil && !bytes.Equal(got.JSON(), o.JSON()) || got == nil && reading.Dilemma.Lossless {
					t.Fatalf("cut at %d: %s ends at %d, and is kept: %t", cut, o.Ref(), end, got != nil)
				}
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	var bomb bytes.Buffer
	w := gzip.NewWriter(&bomb)
	if _, err := w.Write(make([]byte, 65<<20)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		text string
		want statefile.Problem
	}{
		"nesting":       {`{"version":4,"outputs":` + strings.Repeat("[", 1<<20), statefile.TooLarge},
		"documents":     {strings.Repeat(stateOf(1, "a=1"), salvage.MaxDocuments+1), statefile.TooLarge},
		"false starts":  {strings.Repeat(`{"version":x}`, 1<<16), statefile.TooLarge},
		"gzip":          {bomb.String(), statefile.TooLarge},
		"cut envelope":  {`{"serial":1,"lineage":"l","meta":{"key_provider.pbkdf2.k":"e30="},"encrypted_data":"AAA`, statefile.Encrypted},
		"configuration": {`resource "t" "a" {}`, statefile.NotState},
	} {
		_, err := salvage.Read([]byte(c.text))
		if problem, ok := errors.AsType[*statefile.ParseError](err); !ok || problem.Problem != c.want {
			t.Errorf("%s: got %v, want %s", name, err, c.want)
		}
	}
}
