package render

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/tfsurgeon/tfsurgeon/internal/tfrun"
	"github.com/tfsurgeon/tfsurgeon/internal/verify"
)

var awkward = []string{"", "plain", `a["it's"]`, "$(true) `true` ${x} %{if} $${y} ~ * !", "=a", "\x1b[2J\u009b\u202e\r\n\t\x7f'\\", "日本"}

func TestTextSurvivesQuotingAndIsInert(t *testing.T) {
	for _, text := range awkward {
		var document strings.Builder
		var decoded string
		encoded, _ := json.Marshal(text)
		if err := JSON(&document, encoded); err != nil || json.Unmarshal([]byte(document.String()), &decoded) != nil || decoded != text {
			t.Errorf("JSON changed %q to %q", text, decoded)
		}
		expression, diags := hclsyntax.ParseExpression([]byte(String(text)), "", hcl.InitialPos)
		if value, _ := expression.Value(nil); diags.HasErrors() || value.AsString() != text {
			t.Errorf("HCL reads %s as %#v", String(text), value)
		}
		if all := Line(text) + Quote(text) + String(text) + strings.TrimSpace(document.String()); strings.ContainsAny(all, "\x1b\u009b\u202e\r\n\t\x7f") {
			t.Errorf("%q is not inert", all)
		}
	}
}

func TestShellReadsACommandBack(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	got, err := exec.Command(bash, "-c", `printf '%s|' `+Command(awkward...)).Output()
	if want := strings.Join(awkward, "|") + "|"; err != nil || string(got) != want {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestTableAlignsWideAndColouredCells(t *testing.T) {
	var table Table
	var got strings.Builder
	table.PaintedRow(Style{Colour: true}.Red, "a", "b")
	table.Row("日本", "c\n", "")
	if err := table.Write(&got); err != nil || got.String() != "\x1b[31ma\x1b[0m     \x1b[31mb\x1b[0m\n日本  c\\n\n" {
		t.Errorf("got %q, %v", got.String(), err)
	}
}

func TestCountAndInlineValue(t *testing.T) {
	got := strings.Join([]string{Count(1, "copy"), Count(2, "copy"), Count(0, "key"), Count(3, "address"),
		InlineValue([]byte(`{"b":[1.0,null],"a b":"(sensitive)","c":{}}`))}, "; ")
	if want := `1 copy; 2 copies; 0 keys; 3 addresses; { "a b" = (sensitive), b = [1.0, null], c = {} }`; got != want {
		t.Errorf("got %s", got)
	}
}

func TestProgress(t *testing.T) {
	var plain, live strings.Builder
	terminal := &Progress{w: &live, width: func() int { return 34 }}
	for _, p := range []*Progress{NewProgress(&plain), terminal} {
		p.Event(tfrun.Event{Phase: tfrun.PhaseRefresh, Address: "a.b_with_a_long_name", Count: 1})
		p.Event(tfrun.Event{Phase: tfrun.PhaseRefresh, Address: "a.c", Count: 2})
		p.Event(tfrun.Event{Phase: tfrun.PhaseDone})
	}
	if plain.String() != "Refreshing...\n" {
		t.Errorf("without a terminal: %q", plain.String())
	}
	if got := live.String(); !strings.HasPrefix(got, eraseLine+"Refreshing [0s] 1 object: a.b_wit\r") || !strings.HasSuffix(got, eraseLine) {
		t.Errorf("on a terminal: %q", got)
	}
}

func TestOnlyAPassIsCalledVerified(t *testing.T) {
	added := []verify.Finding{{Change: tfrun.Change{Address: "a.b", Kind: tfrun.KindDestroy}, Standing: verify.Added}}
	for want, verdict := range map[string]*verify.Verdict{
		"Not verified: no plan": verify.Skipped(),
		"Verified: T plans no":  {Level: verify.Verified, Tool: "T"},
		"Expected: T plans 1":   {Level: verify.Expected, Tool: "T", Findings: added},
		"- destroy  a.b  new":   {Level: verify.Failed, Findings: added},
	} {
		var got strings.Builder
		err := Verdict(&got, Style{}, verdict)
		if err != nil || !strings.Contains(got.String(), want) || strings.Contains(got.String(), "Verified") != (verdict.Level == verify.Verified) {
			t.Errorf("got %q, %v; want %q", got.String(), err, want)
		}
	}
}
