package script

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// ActionWords spells a command as an action. It uses tfmigrate's own verb wherever that means the same, so that the script runs there too.
func ActionWords(command string, flags, operands []string) []string {
	var addrs []statefile.Addr
	for _, operand := range operands {
		if addr, err := statefile.ParseAddr(operand); err == nil && !strings.ContainsAny(operand, "*$") && !strings.HasPrefix(operand, "output.") {
			addrs = append(addrs, addr)
		}
	}
	literal := len(flags) == 0 && len(addrs) == len(operands)
	switch {
	case command == "mv" && (!literal || len(addrs) != 2 || addrs[0].IsModule() != addrs[1].IsModule()):
		command = "move"
	case command == "rm" && !literal:
		command = "forget"
	case command == "replace-provider":
		isSource := func(word string) bool {
			return strings.Contains(word, "/") && !strings.ContainsAny(word[strings.LastIndex(word, "/"):], ".[]")
		}
		if len(operands) > 2 || !isSource(operands[0]) || !isSource(operands[1]) {
			command = "rebind"
		}
		return slices.Concat([]string{command}, operands)
	}
	if slices.ContainsFunc(operands, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return slices.Concat([]string{command}, flags, []string{"--"}, operands)
	}
	return slices.Concat([]string{command}, operands, flags)
}

// OpWords spells an op on source as an action, or returns nil. A Set takes its value from variable, unless that is "".
// Source may be nil if it only matters whether there is an action.
func OpWords(edit op.Op, source *statefile.Editor, variable string) []string {
	flag := func(set bool, word string) []string {
		if set {
			return []string{word}
		}
		return nil
	}
	switch edit := edit.(type) {
	case op.Move:
		var operands []string
		for _, pair := range edit.Pairs {
			operands = append(operands, pair.From, pair.To)
		}
		words := ActionWords("mv", nil, operands)
		if words[0] == "mv" && source != nil {
			if move, err := newLiteralMove(operands[0], operands[1]); err != nil || move.ambiguous(source) {
				words[0] = "move"
			}
		}
		return words
	case op.Remove:
		return ActionWords("rm", append(flag(edit.Deposed != "", "--deposed="+edit.Deposed), flag(edit.AllDeposed, "--all-deposed")...), edit.Addresses)
	case op.Taint:
		return ActionWords("taint", nil, edit.Addresses)
	case op.Untaint:
		return ActionWords("untaint", nil, edit.Addresses)
	case op.ReplaceProvider:
		return ActionWords("replace-provider", nil, append([]string{edit.From, edit.To}, edit.Addresses...))
	case op.Set:
		flags := slices.Concat(flag(edit.Deposed != "", "--deposed="+edit.Deposed), flag(edit.Add, "--add"), flag(variable != "", "--value-env="+variable),
			flag(edit.Value.Reading == op.AsString, "--as-string"), flag(edit.Value.Reading == op.AsJSON, "--as-json"))
		return ActionWords("set", flags, append([]string{edit.Address, edit.Path}, flag(variable == "", edit.Value.Text)...))
	}
	return nil
}
