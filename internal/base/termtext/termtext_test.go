package termtext

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"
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
		if all := Line(text) + Quote(text) + strings.TrimSpace(document.String()); strings.ContainsAny(all, "\x1b\u009b\u202e\r\n\t\x7f") {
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

func TestCount(t *testing.T) {
	got := strings.Join([]string{Count(1, "copy"), Count(2, "copy"), Count(0, "key"), Count(3, "address")}, "; ")
	if want := `1 copy; 2 copies; 0 keys; 3 addresses`; got != want {
		t.Errorf("got %s", got)
	}
}
