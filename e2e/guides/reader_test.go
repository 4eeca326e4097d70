//go:build unix

package guides

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/emulator"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

var (
	fileHeading = regexp.MustCompile(`^# (\S+\.\w+)$`)
	codeSpan    = regexp.MustCompile("`([^`]+)`")
	exampleID   = regexp.MustCompile(`\b(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-)?[0-9a-f]{12}\b`)
	namedKeys   = map[string]string{"enter": emulator.Enter, "tab": emulator.Tab, "esc": emulator.Esc, "ctrl+u": emulator.CtrlU}
)

// reader does what a worked example says:
//   - A block that starts with "# NAME.EXT" is saved as that file.
//   - In a console block, each "$ " line is run. It must exit 0, unless "$ echo $?" shows another code.
//     The lines below it must be printed in that order, perhaps among others; "..." stands for any text.
//   - A lock's or a transaction's ID matches any such ID, and stands for that one from then on.
//   - A table headed "Press" gives keys for the TUI, and what its screen then shows.
//
// A command anywhere else in the example must be one of those that were run, or the start of one.
type reader struct {
	*testenv.Project
	t      *testing.T
	actual map[string]string // what the guide's example IDs and URLs stand for
	ran    []string          // command lines, as the guide spells them
}

func (r *reader) follow(page []block) {
	r.Env = append(r.Env,
		"PATH="+filepath.Dir(testenv.Binary(r.t))+string(os.PathListSeparator)+testenv.Getenv(r.Env, "PATH"),
		"TF_CLI_ARGS=-no-color")
	for _, b := range page {
		switch {
		case !b.fenced:
			r.pressKeys(b.lines)
		case b.language == "console":
			r.runTranscript(b.lines)
		case len(b.lines) > 0 && fileHeading.MatchString(b.lines[0]):
			r.Write(strings.TrimPrefix(b.lines[0], "# "), r.resolve(strings.Join(b.lines[1:], "\n"))+"\n")
		default:
			r.t.Fatalf("this block is neither a transcript nor a file, so nothing tests it: %q", b.lines)
		}
	}
	for _, command := range notRun(page, r.ran, helpCache{}.usage(r.t, "").commands) {
		r.t.Errorf("the guide shows %q, which nothing runs", command)
	}
}

func (r *reader) resolve(text string) string {
	for example, actual := range r.actual {
		text = strings.ReplaceAll(text, example, actual)
	}
	return text
}

func (r *reader) runTranscript(lines []string) {
	steps := strings.Split("\n"+strings.Join(lines, "\n"), "\n$ ")
	if steps[0] != "" {
		r.t.Fatalf("output before any command: %q", steps[0])
	}
	for i := 1; i < len(steps); i++ {
		step, code := strings.Split(steps[i], "\n"), "0"
		if i+1 < len(steps) {
			if shown, asked := strings.CutPrefix(steps[i+1], "echo $?\n"); asked {
				code = shown
				i++
			}
		}
		r.ran = append(r.ran, step[0])
		r.run(r.resolve(step[0]), step[1:], code)
	}
}

func (r *reader) run(command string, shown []string, code string) {
	shell := *r.Project
	shell.Tool = "bash"
	result := shell.Run("-o", "pipefail", "-c", "exec 2>&1; "+command)
	r.t.Logf("$ %s\n%s", command, result.Stdout)
	if strconv.Itoa(result.Code) != code {
		r.t.Errorf("%s: exit %d, but the guide says %s", command, result.Code, code)
	}
	rest := result.Stdout
	for _, line := range shown {
		if text := strings.TrimSpace(line); text == "" || text == "..." {
			continue
		}
		var found bool
		if rest, found = r.skipPast(line, rest); !found {
			r.t.Errorf("%s: the guide's line %q is missing, or out of order", command, line)
		}
	}
}

// skipPast returns the output after the first line that fits, and learns the IDs in that line.
func (r *reader) skipPast(line, output string) (rest string, found bool) {
	var examples []string
	pattern := strings.ReplaceAll(regexp.QuoteMeta(r.resolve(line)), `\.\.\.`, ".*")
	for _, id := range exampleID.FindAllString(line, -1) {
		if _, known := r.actual[id]; !known {
			examples = append(examples, id)
			pattern = strings.Replace(pattern, id, "("+exampleID.String()+")", 1)
		}
	}
	at := regexp.MustCompile("(?m)^" + pattern + " *$").FindStringSubmatchIndex(output)
	if at == nil {
		return output, false
	}
	for i, id := range examples {
		r.actual[id] = output[at[2*i+2]:at[2*i+3]]
	}
	return output[at[1]:], true
}

// pressKeys starts the TUI for each table of keys, whose last row must quit.
func (r *reader) pressKeys(prose []string) {
	for paragraph := range strings.SplitSeq(strings.Join(prose, "\n"), "\n\n") {
		rows := strings.Split(strings.TrimSpace(paragraph), "\n")
		if !strings.HasPrefix(rows[0], "| Press |") {
			continue
		}
		r.ran = append(r.ran, "tfsurgeon tui")
		terminal := r.TUI()
		for _, row := range rows[2:] {
			cells := strings.Split(row, "|")
			for _, key := range spans(cells[1]) {
				if sequence, named := namedKeys[key]; named {
					key = sequence
				}
				terminal.Press(key)
			}
			terminal.See(spans(cells[len(cells)-2])...)
		}
		terminal.Exit(0)
	}
}

func spans(text string) (code []string) {
	for _, match := range codeSpan.FindAllStringSubmatch(text, -1) {
		code = append(code, match[1])
	}
	return code
}
