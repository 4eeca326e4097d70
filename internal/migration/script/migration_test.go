package script

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/tfconfig"
)

var reader = Reader{Env: []string{"STAGE=prod", "VALUE=it's | hunter2", "EMPTY="}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, name string, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v, want %q and no secret", name, err, text)
		}
	}
}

func block(kind, body string) string {
	return fmt.Sprintf("migration %q \"n\" {\n%s\n}\n", kind, strings.ReplaceAll(body, ";", "\n"))
}

func parseAction(text string) (Action, error) {
	s, err := reader.Parse("m.hcl", fmt.Appendf(nil, "migration \"state\" \"n\" {\nactions = [%s]\n}", tfconfig.Quote(text)))
	if err != nil {
		return Action{}, err
	}
	return s.Actions[0], nil
}

func TestAttributes(t *testing.T) {
	const mv = `actions = ["mv t.a t.b"];`
	plain, skipped := []Side{{".", "default", false}}, []Side{{".", "default", true}}
	for _, c := range []struct {
		kind Type
		body string
		want Script
	}{
		{State, mv, Script{Sides: plain}},
		{State, mv + `dir = "";workspace = ""`, Script{Sides: plain}},
		{State, mv + `dir = "envs/${env.STAGE}";workspace = env.STAGE`, Script{Sides: []Side{{"envs/prod", "prod", false}}}},
		{State, mv + `force = true`, Script{Sides: plain, Force: true}},
		{State, mv + `allow_output_changes = true`, Script{Sides: plain, AllowOutputChanges: true}},
		{State, mv + `skip_plan = true`, Script{Sides: skipped}},
		{State, mv + `to_skip_plan = true`, Script{Sides: skipped, Warnings: []string{"m.hcl:1: to_skip_plan is deprecated in a state migration; write skip_plan"}}},
		{State, `actions = [for n in ["a"] : "mv t.${n} t.b"]`, Script{Sides: plain}},
		{MultiState, mv + `from_dir = "a";to_dir = "";to_skip_plan = true`, Script{Sides: []Side{{"a", "default", false}, skipped[0]}}},
		{MultiState, mv + `from_dir = "a";to_dir = "a";from_workspace = "x";to_workspace = "y";from_skip_plan = true;force = true`, Script{Sides: []Side{{"a", "x", true}, {"a", "y", false}}, Force: true}},
		{Backend, `source = "a";destination = "b";workspace = "x";to_workspace = "y";overwrite = true`, Script{Copy: &Copy{Source: "a", Destination: "b", Workspace: "x", ToWorkspace: "y", Overwrite: true}}},
		{Backend, `source = "a";destination = "b";all_workspaces = true;skip_plan = true`, Script{Copy: &Copy{Source: "a", Destination: "b", AllWorkspaces: true, SkipPlan: true}}},
	} {
		got, err := reader.Parse("m.hcl", []byte(block(string(c.kind), c.body)))
		must(t, err)
		c.want.File, c.want.Key, c.want.Type, c.want.Name = "m.hcl", "m.hcl", c.kind, "n"
		if diff := cmp.Diff(&c.want, got, cmpopts.IgnoreFields(Script{}, "Actions")); diff != "" || c.kind != Backend && got.Actions[0].Text != "mv t.a t.b" {
			t.Errorf("%s: %s %v", c.body, diff, got.Actions)
		}
	}
}

func TestSyntaxesAndEncodings(t *testing.T) {
	for file, text := range map[string]string{
		"m.hcl":  block("state", `actions = [;"xmv t.* t.$${1}_${env.STAGE}"]`),
		"m.json": "{\"migration\": {\"state\":\n{\"n\": {\"actions\": [\n\"xmv t.* t.$${1}_${env.STAGE}\"]}}}}",
	} {
		windows := "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
		wide, err := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune(windows)))
		must(t, err)
		for _, data := range [][]byte{[]byte(text), []byte(windows), wide} {
			s, err := reader.Parse(file, data)
			must(t, err)
			if a := s.Actions[0]; a.Text != "xmv t.* t.${1}_prod" || a.Line != 3 || s.Name != "n" {
				t.Errorf("%s: %+v", file, a)
			}
		}
	}
}

func TestBadFiles(t *testing.T) {
	const mv, dirs = `actions = ["mv t.a t.b"];`, `from_dir = "a";to_dir = "b";`
	for _, c := range [][3]string{
		{"m.tf", block("state", mv), "must end in .hcl or .json"},
		{"m.hcl", "", "no migration block"},
		{"m.hcl", "migration {", "m.hcl:1: "},
		{"m.hcl", block("state", mv) + block("state", mv), "m.hcl:5: a file holds only one"},
		{"m.hcl", block("mock", ""), "no type of migration"},
		{"m.hcl", block("state", ""), "actions is required"},
		{"m.hcl", block("state", "actions = []"), "must not be empty"},
		{"m.hcl", block("state", `actions = "mv t.a t.b"`), "list of string"},
		{"m.hcl", block("state", `actions = [null]`), "m.hcl:2: "},
		{"m.hcl", block("state", mv+"dri = 1"), `m.hcl:3: Unsupported argument`},
		{"m.hcl", block("state", mv+"x {}"), `Unsupported block type`},
		{"m.hcl", block("state", mv+"dir = env.NOPE"), `m.hcl:3: Unset environment variable`},
		{"m.hcl", block("state", mv+`dir = lower("A")`), `Function calls not allowed`},
		{"m.hcl", block("state", `actions = ["xmv t.* t.a${1}"]`), "write $${1}"},
		{"m.json", `{"migration":{"state":{"n":{"actions":["xmv t.* t.a${1}"]}}}}`, "write $${1}"},
		{"m.hcl", block("multi_state", mv), `"from_dir" is required`},
		{"m.hcl", block("multi_state", mv+dirs+"skip_plan = true"), `Unsupported argument`},
		{"m.hcl", block("multi_state", mv+`from_dir = "a";to_dir = "./a/"`), `same state`},
		{"m.hcl", block("multi_state", dirs+`actions = ["rm t.a"]`), `rm t.a: a multi_state migration takes only`},
		{"m.hcl", block("multi_state", dirs+`actions = ["import t.a x"]`), `takes only`},
		{"m.hcl", block("multi_state", dirs+`actions = ["replace-provider a/b c/d"]`), `takes only`},
		{"m.hcl", block("backend", `source = "";destination = "b"`), `must not be empty`},
		{"x.tfmigrate.hcl", "from {\nbackend \"local\" {}\n}", "Terraform's own"},
		{"m.hcl", "tfmigrate {}", "this is a settings file"},
		{"m.json", `{"version":1,"records":{}}`, "this is a history file"},
		{"m.hcl", "migration \"state\" \"a\" {\r}\r", "end in CR alone"},
		{"m.hcl", strings.Repeat(" ", int(textenc.MaxScript)+1), "the limit is 16 MiB"},
	} {
		_, err := reader.Parse(c[0], []byte(c[1]))
		wantError(t, c[2], err, c[2])
	}
}

func TestAllProblemsComeAtOnce(t *testing.T) {
	_, err := reader.Parse("m.hcl", []byte(block("state", `froce = true;actions = [;"mv t.a",;"import t.a x|y",;"rm ${env.NOPE}",;]`)))
	wantError(t, "", err, "m.hcl:2: Unsupported", "m.hcl:4: mv t.a: mv takes", "m.hcl:5: import t.a ...: an unquoted |", "m.hcl:6: Unset")
}

func TestSplit(t *testing.T) {
	for text, want := range map[string][]string{
		" a \t b\n c":                {"a", "b", "c"},
		`'a\ "b' "c 'd" e\ f`:        {`a\ "b`, "c 'd", "e f"},
		`a.b["k"]`:                   {"a.b[k]"},
		`'a.b["k"]' a.b[\"k\"]`:      {`a.b["k"]`, `a.b["k"]`},
		"'' #x * $HOME `date`":       {"", "#x", "*", "$HOME", "`date`"},
		`a\tb "\n" '\t' \\n "'\t"`:   {"atb", "n", `\t`, `\n`, "'t"},
		`terragrunt run -- 'x|y(z)'`: {"terragrunt", "run", "--", "x|y(z)"},
	} {
		if got, err := Split(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{`'a`, `"a`, `x(y)`, `a|b`, `a;`, `a&b`, `a<b`, `a 2>b`} {
		if got, err := Split(text); err == nil {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

func TestActionsAsData(t *testing.T) {
	place := op.Place{Address: "t.a", Path: "p"}
	ops := func(ops ...op.Op) Action { return Action{Ops: ops} }
	for text, want := range map[string]Action{
		`import t.a[0] '-x|y'`:                    {Import: &Import{"t.a[0]", "-x|y"}},
		`move t.a t.b t.b t.a`:                    ops(op.Move{Pairs: []op.Pair{{From: "t.a", To: "t.b"}, {From: "t.b", To: "t.a"}}}),
		`move t.a t.a --key-from id`:              ops(op.Move{Pairs: []op.Pair{{From: "t.a", To: op.KeyFrom("t.a", "id")}}}),
		`forget t.* --deposed k`:                  ops(op.Remove{Addresses: []string{"t.*"}, Deposed: "k"}),
		`forget t.a --all-deposed`:                ops(op.Remove{Addresses: []string{"t.a"}, AllDeposed: true}),
		`rebind -/t t.west t.a`:                   ops(op.ReplaceProvider{From: "-/t", To: "t.west", Addresses: []string{"t.a"}}),
		`taint t.a t.b`:                           ops(op.Taint{Addresses: []string{"t.a", "t.b"}}),
		`untaint t.a`:                             ops(op.Untaint{Addresses: []string{"t.a"}}),
		`promote t.a --deposed k`:                 ops(op.Promote{Address: "t.a", Deposed: "k"}),
		`set t.a p --add --as-json -- -1`:         ops(op.Set{Place: place, Value: op.Literal{Text: "-1", Reading: op.AsJSON}, Add: true}),
		`set t.a p 1 --field --as-string`:         ops(op.SetField{Place: place, Value: op.Literal{Text: "1", Reading: op.AsString}}),
		`set t.a p --sensitive`:                   ops(op.Mark{Place: place}),
		`set t.a p --sensitive --value-env VALUE`: ops(op.Set{Place: place, Value: op.Literal{Text: "it's | hunter2"}}, op.Mark{Place: place}),
		`unset t.a p --remove`:                    ops(op.Unset{Place: place, Remove: true}),
		`unset t.a p --field`:                     ops(op.UnsetField{Place: place}),
		`unset t.a p --sensitive`:                 ops(op.Unmark{Place: place}),
		`upgrade --flat --provider a=b/a`:         {Upgrade: &Upgrade{map[string]string{"a": "b/a"}, true}},
		`adopt random_password.p hunter2 --mode skeleton --set a=b --like t.b --max-rounds 2 --allow-unverified`: {
			Adopt: &Adopt{Address: "random_password.p", ID: "hunter2", Adopt: verb.Adopt{Mode: "skeleton", Set: []string{"a=b"}, Like: "t.b", MaxRounds: 2, AllowUnverified: true}},
		},
	} {
		got, err := parseAction(text)
		must(t, err)
		if !reflect.DeepEqual(Action{Ops: got.Ops, Import: got.Import, Adopt: got.Adopt, Upgrade: got.Upgrade}, want) || strings.Contains(got.Text, "hunter2") {
			t.Errorf("%s: got %+v", text, got)
		}
	}
}

func TestBadActions(t *testing.T) {
	for text, want := range map[string]string{
		``:                              "empty",
		`MV t.a t.b`:                    "unknown action",
		`Set t.a p hunter2`:             "unknown action",
		`mv -lock=false t.a t.b`:        "mv takes SRC DST",
		`mv t.a["k"] t.b`:               "single quotes",
		`mv t.* t.b`:                    "use move",
		`mv t.a module.m`:               "only one is a module",
		`xmv t.*`:                       "xmv takes",
		`xmv t.* t.$1_old`:              "$1_old names no capture",
		`xmv t.* t.a$2`:                 "the last capture is $1",
		`rm`:                            "rm takes",
		`rm ''`:                         "m.hcl:2: rm '': ",
		`rm t.*`:                        "use forget",
		`import t.a`:                    "import takes",
		`import data.t.a x`:             "not a managed resource",
		`import t.a ''`:                 "ID is empty",
		`replace-provider a/b`:          "takes FROM TO",
		`replace-provider aws aws.west`: "rebind",
		`move t.a t.b t.c`:              "no destination",
		`forget t.a --deposed ''`:       "empty value",
		`promote t.a`:                   "needs --deposed",
		`set t.a p 'hunter2`:            "not closed",
		`set t.a p -hunter2`:            "after --",
		`set t.a p x hunter2`:           "set takes",
		`set t.a p=hunter2`:             "set t.a ...: ",
		`set t.a p --value-env EMPTY`:   "unset or empty",
		`unset t.a p --field --remove`:  "exclude each other",
		`adopt t.a x --mode y`:          "--mode is",
		`upgrade --out x`:               "unknown flag",
	} {
		_, err := parseAction(text)
		wantError(t, text, err, want)
	}
}

func TestAVariableLosesNoBackslashOnItsWayIntoAState(t *testing.T) {
	t.Parallel()
	reader := Reader{Env: []string{`PASSWORD=hunter2\x`}}
	_, err := reader.Parse("m.hcl", []byte(block("state", `actions = ["set t.a password ${env.PASSWORD}"]`)))
	wantError(t, "bare", err, "--value-env NAME")
	_, err = reader.Parse("m.hcl", []byte(block("state", `actions = ["set t.a password '${env.PASSWORD}'"]`)))
	must(t, err)
}
