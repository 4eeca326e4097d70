package verb

import (
	"io"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
)

func read(t *testing.T, v Verb, words []string) Edit {
	t.Helper()
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	v.Declare(Flags{FlagSet: flags, InScript: true})
	if err := flags.Parse(words); err != nil {
		t.Fatal(err)
	}
	if err := cmdline.Check(flags); err != nil {
		t.Fatal(err)
	}
	edit, err := v.Read(flags.Args(), Input{Getenv: func(string) string { return "from outside" }})
	if err != nil {
		t.Fatal(err)
	}
	return edit
}

func TestEveryVerbSpellsWhatItReads(t *testing.T) {
	lines := []string{
		"mv t.a t.b t.b t.a", "mv t.a t.b --key-from id",
		"rm t.a t.b", "rm t.a --deposed 0000aaaa", "rm t.a --all-deposed",
		"set t.a size 1 --as-string --add --deposed 0000aaaa", "set t.a size 1 --as-json", "set t.a private x --field", "set t.a note --sensitive",
		"unset t.a size --remove", "unset t.a identity --field", "unset t.a note --sensitive --deposed 0000aaaa",
		"taint t.a t.b", "untaint t.a", "promote t.a --deposed 0000aaaa", "replace-provider t t.west t.a",
	}
	tried := map[string]bool{}
	for _, line := range lines {
		words := strings.Fields(line)
		tried[words[0]] = true
		want := read(t, OfCommand(words[0]), words[1:]).Ops
		v, spelled := Spell(want[0])
		if v == nil || v.Spec().Command != words[0] {
			t.Fatalf("%s is spelled by %v", line, v)
		}
		got := read(t, v, slices.Concat(spelled.Flags, spelled.Operands)).Ops
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %v makes %+v, want %+v", line, spelled, got, want)
		}
	}
	for _, v := range All() {
		if !tried[v.Spec().Command] {
			t.Errorf("no line tries %s", v.Spec().Command)
		}
	}
}

func TestNamesAndKeysAreDistinct(t *testing.T) {
	seen := map[string]bool{}
	for _, v := range All() {
		spec := v.Spec()
		names := []string{"command " + spec.Command, "action " + spec.Action}
		if spec.Key.Press != "" {
			names = append(names, "key "+spec.Key.Press)
		}
		for _, name := range names {
			if seen[name] || strings.HasSuffix(name, " ") {
				t.Errorf("%T: the %s is taken or empty", v, name)
			}
			seen[name] = true
		}
	}
}

func TestSetKnowsWhichValuesAreSecret(t *testing.T) {
	for line, want := range map[string]string{
		"t.a size 3":                   "",
		"t.a password true":            "",
		"t.a db.password hunter2":      "hunter2",
		"t.a note hunter2 --sensitive": "hunter2",
		"t.a note --value-env X":       "from outside",
	} {
		edit := read(t, &Set{}, strings.Fields(line))
		if edit.Secret != want || (edit.Hidden != nil) != (want != "") {
			t.Errorf("%s: got %+v, want the secret %q", line, edit, want)
		}
	}
}
