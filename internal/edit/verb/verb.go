// Package verb is how users spell each op. A Verb in the table of All becomes a command with --record,
// a script's action and, if it names a key, an action of the TUI.
package verb

import (
	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Verb is one kind of edit. Its fields are its flags.
type Verb interface {
	Spec() Spec
	Flagged
	// Read makes the edit from the flags and from as many operands as the Spec allows.
	Read(operands []string, in Input) (Edit, error)
	// Spell is the reverse of Read. It reports false for an op of another verb.
	Spell(op.Op) (Words, bool)
}

// Flagged is a command whose flags a script's action shares.
type Flagged interface {
	Declare(Flags)
}

// Flags is where flags are declared.
type Flags struct {
	*pflag.FlagSet
	// InScript is set for a script's action, which has no terminal and no standard input.
	InScript bool
}

// FlagNames lists a command's own flags, in the order of their declaration. It resets them.
func FlagNames(command Flagged) []string {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	command.Declare(Flags{FlagSet: flags})
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

// Spec is what the front ends need to know of a verb.
type Spec struct {
	// Command and Action are its names. They differ where tfmigrate has given the command's name to a narrower action.
	Command, Action string
	// Usage shows the operands. ActionUsage replaces it for a script, unless it is "".
	Usage, ActionUsage string
	// Operands are in order. The first Required of them must be given, and with Repeats the last can be given many times.
	Operands []Operand
	Required int
	Repeats  bool

	Short, Long, Example string
	Key                  Key
}

// Most is the highest number of operands, or -1 if there is no limit.
func (s Spec) Most() int {
	if s.Repeats {
		return -1
	}
	return len(s.Operands)
}

// OperandAt returns the kind of the operand at a position, or 0 if there is none.
func (s Spec) OperandAt(position int) Operand {
	if position < len(s.Operands) {
		return s.Operands[position]
	}
	if s.Repeats {
		return s.Operands[len(s.Operands)-1]
	}
	return 0
}

// Operand is a kind of argument.
type Operand int

// The kinds of operand.
const (
	Address Operand = iota + 1
	Path
	// Provider can start with a dash, as a legacy source does.
	Provider
	// Value may be a secret, so no message, lock or record quotes it.
	Value
)

// Key is how the TUI offers a verb. A verb with no Press has no key.
type Key struct {
	// Press is the key, Label its word in the footer, and Meaning its line in the help.
	Press, Label, Meaning string
}

// Input gives what is not among the words.
type Input struct {
	ReadFile func(name string) ([]byte, error)
	Getenv   func(name string) string
}

// Edit is what a verb's words ask for.
type Edit struct {
	Ops []op.Op
	// Secret, unless it is "", is a value that must show nowhere. Hidden is the attribute that gets it.
	Secret string
	Hidden statefile.Path
}

func editOf(ops ...op.Op) (Edit, error) { return Edit{Ops: ops}, nil }

// Words spell an op.
type Words struct{ Flags, Operands []string }

func (w *Words) addSwitch(name string, on bool) {
	if on {
		w.Flags = append(w.Flags, "--"+name)
	}
}

func (w *Words) addValue(name, value string) {
	if value != "" {
		w.Flags = append(w.Flags, "--"+name+"="+value)
	}
}

// Spell finds the verb of an op, and its words. The verb is nil if no words make that op.
func Spell(edit op.Op) (Verb, Words) {
	for _, v := range All() {
		if words, ok := v.Spell(edit); ok {
			return v, words
		}
	}
	return nil, Words{}
}

// OfCommand returns the verb with that command, or nil.
func OfCommand(name string) Verb {
	for _, v := range All() {
		if v.Spec().Command == name {
			return v
		}
	}
	return nil
}

// OfAction returns the verb with that action, or nil.
func OfAction(name string) Verb {
	for _, v := range All() {
		if v.Spec().Action == name {
			return v
		}
	}
	return nil
}
