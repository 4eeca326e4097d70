package script

import (
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// HasAction reports whether a command can be an action of a script.
func HasAction(command string) bool { return flagsOf(command) != nil }

// ActionFlags lists the flags of a command that its action takes too.
func ActionFlags(command string) []string {
	if !HasAction(command) {
		return nil
	}
	return verb.FlagNames(flagsOf(command))
}

func flagsOf(command string) verb.Flagged {
	switch command {
	case "adopt":
		return &verb.Adopt{}
	case "upgrade":
		return &verb.Upgrade{}
	}
	return verb.OfCommand(command)
}

// ActionWords spells a command as an action. It uses tfmigrate's own action wherever that means the same, so that the script runs there too.
func ActionWords(command string, words verb.Words) []string {
	action := command
	if v := verb.OfCommand(command); v != nil && !meansTheSameToTfmigrate(command, words) {
		action = v.Spec().Action
	}
	dashed := slices.ContainsFunc(words.Operands, func(word string) bool { return strings.HasPrefix(word, "-") })
	// A provider needs no --, and tfmigrate would take it for one.
	if dashed && command != "replace-provider" {
		return slices.Concat([]string{action}, words.Flags, []string{"--"}, words.Operands)
	}
	return slices.Concat([]string{action}, words.Operands, words.Flags)
}

func meansTheSameToTfmigrate(command string, words verb.Words) bool {
	if len(words.Flags) > 0 {
		return false
	}
	operands := words.Operands
	switch command {
	case "mv":
		addrs, literal := literalAddresses(operands)
		return literal && len(addrs) == 2 && addrs[0].IsModule() == addrs[1].IsModule()
	case "rm":
		_, literal := literalAddresses(operands)
		return literal
	case "replace-provider":
		return len(operands) == 2 && isSource(operands[0]) && isSource(operands[1])
	}
	return false
}

// literalAddresses reports false if an operand is a pattern or an output.
func literalAddresses(operands []string) ([]statefile.Addr, bool) {
	var addrs []statefile.Addr
	for _, operand := range operands {
		addr, err := statefile.ParseAddr(operand)
		if err != nil || strings.ContainsAny(operand, "*$") || strings.HasPrefix(operand, "output.") {
			return nil, false
		}
		addrs = append(addrs, addr)
	}
	return addrs, true
}

// isSource reports a provider that is named by its source alone, with no alias.
func isSource(word string) bool {
	slash := strings.LastIndex(word, "/")
	return slash >= 0 && !strings.ContainsAny(word[slash:], ".[]")
}

// OpWords spells an op on source as an action, or returns nil. A Set takes its value from variable, unless that is "".
// Source may be nil if it only matters whether there is an action.
func OpWords(edit op.Op, source *statefile.Editor, variable string) []string {
	v, words := verb.Spell(edit)
	if v == nil {
		return nil
	}
	spec := v.Spec()
	if variable != "" {
		words.Operands = words.Operands[:slices.Index(spec.Operands, verb.Value)]
		words.Flags = append(words.Flags, "--value-env="+variable)
	}
	action := ActionWords(spec.Command, words)
	if action[0] == "mv" && source != nil {
		move, err := newLiteralMove(words.Operands[0], words.Operands[1])
		if err != nil || move.ambiguous(source) {
			action[0] = spec.Action
		}
	}
	return action
}
