package guides

import (
	"fmt"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

var (
	// An invocation starts a line or a quoted command, or follows a prompt, a pipe or a colon.
	invocation  = regexp.MustCompile(`(?:^\s*|['(]|[$|:&] )tfsurgeon ((?:'[^']*'|"[^"]*"|[^|#>;&'")])+)`)
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	flagInHelp  = regexp.MustCompile(`(?m)^ +(?:(-\w), )?(--[\w-]+)( \S)?`)
	subcommands = regexp.MustCompile(`(?m)^  ([a-z][a-z-]*) +[A-Z]`)
	placeholder = regexp.MustCompile(`^(\[|[A-Z]+\b|\.\.\.|…)`)
)

// usage is what a command's help says that it takes.
type usage struct {
	takesValue map[string]bool // by flag
	commands   map[string]bool
}

type helpCache map[string]usage

func (c helpCache) usage(t *testing.T, command string) usage {
	if u, ok := c[command]; ok {
		return u
	}
	cmd := exec.CommandContext(t.Context(), testenv.Binary(t), append(strings.Fields(command), "--help")...)
	cmd.Env = testenv.Env(t)
	help := testenv.Capture(t, cmd).Stdout
	_, help, _ = strings.Cut(help, "Usage:")
	u := usage{map[string]bool{}, map[string]bool{}}
	for _, match := range flagInHelp.FindAllStringSubmatch(help, -1) {
		u.takesValue[match[1]], u.takesValue[match[2]] = match[3] != "", match[3] != ""
	}
	for _, match := range subcommands.FindAllStringSubmatch(help, -1) {
		u.commands[match[1]] = match[1] != "tfsurgeon"
	}
	c[command] = u
	return u
}

func (c helpCache) check(t *testing.T, arguments string) error {
	command, words := "", shellWord.FindAllString(arguments, -1)
	for i := 0; i < len(words) && words[i] != "--"; i++ {
		word, u := words[i], c.usage(t, command)
		switch flag, _, joined := strings.Cut(word, "="); {
		case strings.HasPrefix(word, "-") && word != "-":
			takesValue, known := u.takesValue[flag]
			if !known {
				return fmt.Errorf("there is no flag %s", flag)
			}
			if takesValue && !joined {
				i++
			}
		case u.commands[word]:
			command += " " + word
		case command == "" && placeholder.MatchString(word):
			return nil
		case command == "":
			return fmt.Errorf("there is no command %s", word)
		}
	}
	return nil
}

// codeLines returns a page's code: fenced, indented or in a span. Of a transcript, it leaves out the output.
func codeLines(page []block) (code []string) {
	for _, b := range page {
		text := strings.ReplaceAll(strings.Join(b.lines, "\n"), "\\\n", " ")
		for line := range strings.SplitSeq(text, "\n") {
			if b.language == "console" && !strings.HasPrefix(line, "$ ") {
				continue
			}
			if b.fenced || strings.HasPrefix(line, "    ") {
				code = append(code, line)
			}
		}
		if !b.fenced {
			for _, span := range inlineCode.FindAllString(text, -1) {
				code = append(code, strings.Trim(span, "`"))
			}
		}
	}
	return code
}

func TestPagesNameRealCommandsAndFlags(t *testing.T) {
	t.Parallel()
	help := helpCache{}
	for _, wrong := range []string{"lsit", "-C dir lsit", "list --yes", "history prune --kept 3"} {
		if help.check(t, wrong) == nil {
			t.Errorf("the check passes %q", wrong)
		}
	}
	checked := 0
	for _, name := range pages(t) {
		for _, line := range codeLines(readPage(t, name)) {
			for _, match := range invocation.FindAllStringSubmatch(line, -1) {
				checked++
				if err := help.check(t, match[1]); err != nil {
					t.Errorf("%s: tfsurgeon %s: %v", name, match[1], err)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no command to check")
	}
}
