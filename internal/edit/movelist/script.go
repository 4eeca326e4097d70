package movelist

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/lazy"
	"github.com/tfsurgeon/tfsurgeon/internal/base/shell"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

var (
	// commandLine is a line that moves, or that must not pass for a title because it may choose or change a state.
	commandLine = lazy.Regexp(`(?m)^[^#/\n]*(?:/\w+)*\bstate[\s\x{a0}]+mv\b|^[ \t]*(?:\$ )?(?:(?:cd|pushd|export|source|mv)\s|[A-Z_][A-Z\d_]*=|` +
		`\S*(?:terraform|tofu|terragrunt|tfsurgeon)(?:\.exe)?\s+(?:-|(?:state|mv|init|workspace|import|taint|untaint|apply|destroy)\b))`)
	// pairLine starts with an address. A program's name, such as ./setup.sh or terraform.exe, is none.
	pairLine = lazy.Regexp(`^[\s|"'` + "`" + `]*[\pL_*][\pL\d_*-]*\.[\pL_*]`)
	program  = lazy.Regexp(`^\S*\.(?:exe|sh)\s`)
	// namedVariable is not a pattern's capture, such as $1.
	namedVariable = lazy.Regexp(`\$[{(]?[A-Za-z_]`)
	skipsCommands = lazy.Regexp(`^(?:-[a-zA-Z]*n[a-zA-Z]*|noexec)$`)
	choosesState  = lazy.Regexp(`^(?:TF_WORKSPACE|TF_DATA_DIR|TF_CLI_ARGS\w*)$`)
)

var (
	tools = []string{"terraform", "tofu", "terragrunt", "tfsurgeon"}
	// readers are the tools' commands that leave the objects of a state as they are.
	readers = []string{"init", "plan", "validate", "fmt", "version", "show", "output", "list", "pull"}
	// printers do no harm whatever their arguments expand to.
	printers = []string{"echo", "printf", "true", ":", "sleep", "date"}
	// steering commands change what the lines after them do.
	steering = []string{"exit", "return", "break", "continue", "unset", "shift", "read"}
	// idleFlags change nothing about which move is made, or where.
	idleFlags = []string{"lock", "lock-timeout", "backup", "backup-out", "ignore-remote-version", "no-color", "yes", "y"}

	errNotAMove = errors.New("this command is not a move; take it out, and choose the state with -C or --workspace")
)

func isScript(file *table.File) bool {
	if strings.HasPrefix(file.Text, "#!") {
		return true
	}
	// A note in a table may well quote a command.
	return !file.HasHeader(format) && commandLine().MatchString(file.Text)
}

// takeCommands reads a script's moves, and leaves in the file only the lines that are plain pairs.
func takeCommands(file *table.File) (moves []table.Row) {
	script, pairLines := setPairsAside(file)
	commands, err := shell.Read(script, pairLines)
	if failure, ok := errors.AsType[*shell.Error](err); ok {
		file.Problem(failure.Line, failure.Err)
	}
	refused := map[int]bool{} // A line in a loop is reported once.
	for i, command := range commands {
		isLast := i == len(commands)-1 && file.Text == strings.Repeat("\n", len(file.Text))
		cells, err := moveOf(command, isLast)
		if err != nil && !refused[command.Line] {
			refused[command.Line] = true
			file.Problem(command.Line, err)
		}
		if cells != nil {
			moves = append(moves, table.Row{Line: command.Line, Cells: cells})
		}
	}
	return moves
}

// setPairsAside divides the lines between the script and the file. Each keeps its number in both.
func setPairsAside(file *table.File) (script string, pairLines []int) {
	commands := strings.Split(file.Text, "\n")
	pairs := make([]string, len(commands))
	isContinued := false
	for i, line := range commands {
		switch {
		case isContinued:
		case strings.HasPrefix(line, "```"), strings.HasPrefix(strings.TrimSpace(line), "//"):
			commands[i] = ""
		case pairLine().MatchString(line) && !program().MatchString(line):
			if namedVariable().MatchString(line) {
				file.Problem(i+1, errors.New("a variable is expanded only in a command; put `terraform state mv` before this pair"))
			}
			pairs[i] = line
			commands[i] = ""
			pairLines = append(pairLines, i+1)
		default:
			commands[i] = strings.TrimPrefix(line, "$ ") // a prompt
		}
		isComment := strings.HasPrefix(strings.TrimSpace(line), "#")
		isContinued = strings.HasSuffix(line, `\`) && !isComment
	}
	file.Text = strings.Join(pairs, "\n")
	return strings.Join(commands, "\n"), pairLines
}

// moveOf returns a command's source and destination, or nothing for a command that does no harm.
func moveOf(command shell.Call, isLast bool) ([]string, error) {
	if i := slices.IndexFunc(command.Sets, choosesState().MatchString); i >= 0 {
		return nil, fmt.Errorf("%s may choose another state; take it out, and choose the state with -C or --workspace", command.Sets[i])
	}
	words := command.Words
	if len(words) == 0 {
		return nil, command.Err
	}
	switch name := words[0]; {
	case slices.Contains(printers, name) && !slices.Contains(words, "-v"): // printf -v sets a variable.
		return nil, nil
	case name == "exit" && (command.OnFailure || isLast):
		return nil, nil
	case command.Err != nil:
		return nil, command.Err
	case slices.Contains(steering, name):
		return nil, fmt.Errorf("%s decides which moves are made, which cannot be followed; take it out, and list only the moves to make", name)
	case name == "set" && slices.ContainsFunc(words, skipsCommands().MatchString):
		return nil, errors.New("after this the shell makes no move; take it out, and use --dry-run to see them")
	case name == "set":
		return nil, nil
	case strings.Contains(name, "\u00a0"):
		return nil, errors.New("this line has no-break spaces, as text from a web page does; replace them with plain ones")
	}
	isTool := slices.Contains(tools, strings.TrimSuffix(path.Base(words[0]), ".exe"))
	if isTool {
		words = words[1:]
	}
	if len(words) > 0 && words[0] == "state" {
		words = words[1:]
	}
	switch {
	case len(words) == 0:
		return nil, errNotAMove
	case isTool && slices.Contains(readers, words[0]):
		return nil, checkReader(words)
	case words[0] != "mv":
		return nil, errNotAMove
	case command.OnFailure:
		return nil, errors.New("this move is made only if the command before it fails; put it on a line of its own, or take it out")
	}
	return operands(words[1:])
}

func checkReader(words []string) error {
	choosesBackend := func(word string) bool { return strings.Contains(word, "-backend-config") }
	if slices.ContainsFunc(words, choosesBackend) {
		return errors.New("this command chooses a state; run it yourself, and take it out")
	}
	return nil
}

func operands(arguments []string) ([]string, error) {
	var addresses []string
	for _, argument := range arguments {
		if !strings.HasPrefix(argument, "-") {
			addresses = append(addresses, argument)
			continue
		}
		flag, _, _ := strings.Cut(argument, "=")
		if flag != "--" && !slices.Contains(idleFlags, strings.TrimLeft(flag, "-")) {
			return nil, fmt.Errorf("%s cannot be given for one move; take it out, and give tfsurgeon a flag such as --state, --to or --dry-run", flag)
		}
	}
	if len(addresses) != 2 {
		return nil, fmt.Errorf("a move takes a source and a destination, and the shell would pass this one %d; check its quotes", len(addresses))
	}
	return addresses, nil
}

// checkIndependent refuses a move that would carry off what an earlier one brought. The shell makes them in turn, and we make them at once.
func checkIndependent(file *table.File, moves []table.Row) {
	filledBy := map[string]int{} // the line that moves something to an address, or below it
	for _, move := range moves {
		if line, filled := filledBy[canonical(move.Cells[0])]; filled {
			file.Problem(move.Line, fmt.Errorf("this also moves what line %d put into %s, but all moves are made at once; give that line its final destination",
				line, move.Cells[0]))
			return
		}
		destination := canonical(move.Cells[1])
		filledBy[destination] = move.Line
		for i, r := range destination {
			if r == '.' || r == '[' {
				filledBy[destination[:i]] = move.Line
			}
		}
	}
}

func canonical(cell string) string {
	addr, err := statefile.ParseAddr(address(cell))
	if err != nil {
		return cell
	}
	return addr.String()
}
