package e2e

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

const browsedState = `{"version":4,"terraform_version":"1.15.5","serial":3,"lineage":"00000000-0000-4000-8000-000000000001",
"outputs":{"endpoint":{"value":"db.internal","type":"string"},"hidden":{"value":"output-swordfish","type":"string","sensitive":true}},
"resources":[
{"mode":"managed","type":"terraform_data","name":"base","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[
 {"schema_version":0,"attributes":{"id":"id-base","input":"hunter2-sensitive-value","script":"first line\nsecond line","tags":{"Team":"Platform"}},
  "sensitive_attributes":[[{"type":"get_attr","value":"input"}]]}]},
{"mode":"managed","type":"terraform_data","name":"web","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[
 {"index_key":"東京","schema_version":0,"attributes":{"id":"id-tokyo","input":"こんにちは世界、こんにちは世界、こんにちは世界、おわり"},"dependencies":["terraform_data.base"]},
 {"index_key":"paris","status":"tainted","schema_version":0,"attributes":{"id":"id-paris"},"dependencies":["terraform_data.base"]},
 {"index_key":"paris","deposed":"00000001","schema_version":0,"attributes":{"id":"id-old"}}]},
{"module":"module.net","mode":"managed","type":"terraform_data","name":"copy","provider":"provider[\"terraform.io/builtin/terraform\"]","instances":[
 {"schema_version":0,"attributes":{"id":"id-copy","input":"hunter2-sensitive-value"}}]}]}`

func browseFile(t *testing.T, path string) *testenv.Terminal {
	t.Helper()
	terminal := testenv.StartTerminal(t, surgeonCommand(t, "tui", "--state", path))
	terminal.See("? help")
	return terminal
}

func browseText(t *testing.T, state string) (terminal *testenv.Terminal, path string) {
	t.Helper()
	path = filepath.Join(t.TempDir(), "terraform.tfstate")
	if err := os.WriteFile(path, []byte(state), 0o600); err != nil {
		t.Fatal(err)
	}
	return browseFile(t, path), path
}

func clipboardWrite(text string) string {
	return "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(text))
}

// seeCopied waits for the sequence that sets the clipboard.
func seeCopied(terminal *testenv.Terminal, text string) {
	terminal.Until("the clipboard to hold "+text, func(string) bool { return strings.Contains(terminal.Output(), clipboardWrite(text)) })
}

// clickOn clicks the first cell of text, which must show.
func clickOn(terminal *testenv.Terminal, text string) {
	terminal.Until(text, func(screen string) bool {
		for y, line := range strings.Split(screen, "\n") {
			if before, _, found := strings.Cut(line, text); found {
				terminal.Click(ansi.StringWidth(before), y)
				return true
			}
		}
		return false
	})
}

func TestTUIBrowseSearchesAddressesAndValuesButNoSecret(t *testing.T) {
	t.Parallel()
	terminal, _ := browseText(t, browsedState)
	terminal.Press("/platf")
	terminal.See("1 found", "tags.Team = Platform")
	for _, query := range []string{"hunter2", "sensitive", "swordfish"} {
		terminal.Press(emulator.CtrlU, query)
		terminal.See("/"+query, "─ 0 found", "Masked values are not searched")
	}
	terminal.Press(emulator.CtrlU, "db.int")
	terminal.See("1 found", "output.endpoint  db.internal")
	terminal.Press(emulator.CtrlU, "ntcpy", emulator.Enter, emulator.Esc)
	terminal.See("5 objects", "─ module.net.terraform_data.copy", "id-copy")
	terminal.Press("/web", emulator.Enter, "*")
	terminal.See("2 marked")
	if output := terminal.Output(); strings.Contains(output, "sensitive-value") || strings.Contains(output, "output-swordfish") {
		t.Error("a secret reached the terminal")
	}
	terminal.Press("q")
	terminal.Exit(0)
}

func TestTUIBrowseJumpsAlongDependenciesAndBack(t *testing.T) {
	t.Parallel()
	terminal, _ := browseText(t, browsedState)
	terminal.Press(emulator.Tab, "G", emulator.Enter)
	terminal.See("─ terraform_data.web ", "Depends on 1", "Instances 3")
	terminal.Press("G", "kk", emulator.Enter)
	terminal.See(`─ terraform_data.web["paris"]`, "tainted: the next apply")
	terminal.Press(emulator.Backspace, emulator.Backspace)
	terminal.See("─ terraform_data.base ", "Needed by 1", "enter jump")
}

func TestTUIBrowseRevealsAndCopiesOneSecret(t *testing.T) {
	t.Parallel()
	const secret = "hunter2-sensitive-value"
	terminal, _ := browseText(t, browsedState)
	terminal.See("input = (sensitive)", "second line")
	terminal.Press("y")
	seeCopied(terminal, "terraform_data.base")
	terminal.Press("Y")
	seeCopied(terminal, "id-base")
	terminal.Press(emulator.Tab, "jjjj", "Y")
	terminal.See("Reveal it with v")
	if output := terminal.Output(); strings.Contains(output, secret) || strings.Contains(output, clipboardWrite(secret)) {
		t.Fatal("the secret left before it was revealed")
	}
	terminal.Press("v")
	terminal.See(secret)
	terminal.Press("Y")
	seeCopied(terminal, secret)
	terminal.Press("jY")
	terminal.See("input = (sensitive)")
	seeCopied(terminal, "first line\nsecond line")
}

func TestTUIBrowseFollowsTheMouse(t *testing.T) {
	t.Parallel()
	terminal, _ := browseText(t, browsedState)
	clickOn(terminal, "▾ tags")
	terminal.See("▸ tags", "tab tree")
	clickOn(terminal, "▾ terraform_data.web")
	terminal.See("▸ terraform_data.web", "T† 3", "Instances 3")
	const wheelDownInTree, wheelDownInDetails = "\x1b[<65;5;5M", "\x1b[<65;60;5M"
	terminal.Press(wheelDownInTree)
	terminal.See("─ output.endpoint", `"db.internal"`)
	terminal.Press(wheelDownInDetails, "Y")
	seeCopied(terminal, "db.internal")
}

func TestTUIBrowseLinesUpWideCharactersAtAnySize(t *testing.T) {
	t.Parallel()
	terminal, _ := browseText(t, browsedState)
	terminal.Press("/東京", emulator.Enter, emulator.Esc)
	for _, size := range []struct{ width, height, border int }{{80, 24, 36}, {200, 50, 70}, {71, 12, 31}} {
		if err := terminal.Resize(size.width, size.height); err != nil {
			t.Fatal(err)
		}
		terminal.Until("a straight border", func(screen string) bool {
			straight := 0
			for line := range strings.Lines(screen) {
				if before, _, found := strings.Cut(line, "│"); found && ansi.StringWidth(before) == size.border {
					straight++
				}
			}
			return straight >= size.height-5 && straight == strings.Count(screen, "│") && strings.Contains(screen, "おわり")
		})
	}
	if err := terminal.Resize(50, 20); err != nil {
		t.Fatal(err)
	}
	terminal.SeeNo("│")
	terminal.Press(emulator.Tab)
	terminal.See("id-tokyo")
}

func TestTUIBrowseKeepsEscapeSequencesInert(t *testing.T) {
	t.Parallel()
	const attack = `\u001b]0;PWN\u0007\u009b2J`
	terminal, _ := browseText(t, strings.NewReplacer("Platform", "v"+attack, "Team", "k"+attack, "second line", attack,
		"id-base", "i"+attack, "endpoint", "o"+attack, "paris", "p"+attack).Replace(browsedState))
	if err := terminal.Resize(200, 50); err != nil {
		t.Fatal(err)
	}
	terminal.See(`"k`+attack+`" = "v`+attack+`"`, "output.o"+attack, `["p`+attack)
	terminal.Press("Gy")
	terminal.See("─ output.o"+attack, "Copied output.o"+attack)
	terminal.Press("/pwn")
	terminal.See("4 found", "id = i"+attack)
	terminal.Press(emulator.Enter, "q")
	terminal.Exit(0)
	for _, raw := range []string{"\x1b]0;", "PWN\a", "\u009b"} {
		if strings.Contains(terminal.Output(), raw) {
			t.Errorf("%q reached the terminal", raw)
		}
	}
}

func TestTUIBrowseOpensLegacyAndDamagedStates(t *testing.T) {
	t.Parallel()
	for fixture, texts := range map[string][]string{
		"legacy/deposed-011/terraform.tfstate": {"format 3", "†", "Attributes"},
		"states/v1.tfstate":                    {"format 1", "Attributes"},
		"damaged/all-nuls.tfstate":             {"DAMAGED", "Press D"},
		"damaged/trunc-half.tfstate":           {"DAMAGED", "Press D"},
		"damaged/dep-cycle.tfstate":            {" (D)"},
	} {
		t.Run(fixture, func(t *testing.T) {
			t.Parallel()
			terminal := browseFile(t, testenv.Fixture(t, fixture))
			terminal.See(texts...)
			terminal.Press("G", emulator.Tab, "GYvz", emulator.Esc, "z* hlq")
			terminal.Exit(0)
		})
	}
}

func TestTUIBrowseFollowsAnObjectThatAnotherWriteMoved(t *testing.T) {
	t.Parallel()
	terminal, path := browseText(t, browsedState)
	terminal.Press("jh", "k")
	terminal.See("▸ terraform_data.web", "─ terraform_data.base ")
	expect(t, surgeon(t, "mv", "terraform_data.base", "module.net.terraform_data.last", "--state", path, "--yes"), 0)
	terminal.Press("r")
	terminal.See("serial 4", "▸ terraform_data.web", "─ module.net.terraform_data.last", "id-base")
}

func TestTUIBrowseSwitchesWorkspace(t *testing.T) {
	t.Parallel()
	p := testenv.NewProject(t, "terraform", map[string]string{
		"main.tf": `resource "terraform_data" "base" {}`, "terraform.tfstate": browsedState,
	})
	p.MustRun("workspace", "new", "staging")
	p.MustRun("workspace", "select", "default")
	terminal := p.TUI()
	terminal.Press("t")
	terminal.See("workspace default", "1 staged", "T~")
	terminal.Press("wj", emulator.Enter)
	terminal.See("Switch to staging?", "discards 1 staged edit")
	terminal.Press("n")
	terminal.SeeNo("Switch to")
	terminal.See("workspace default", "1 staged")
	terminal.Press("wj", emulator.Enter, "y")
	terminal.See("workspace staging", "Press A to adopt")
	terminal.Press("w", emulator.Enter)
	terminal.See("workspace default", "5 objects")
	terminal.Press("q")
	terminal.Exit(0)
}
