package verb

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

const (
	deposedUsage = "change the deposed object with this `KEY`"
	fieldUsage   = "look for PATH in schema_version, identity, private, dependencies or create_before_destroy"
)

// Set is `set`.
type Set struct {
	deposed               string
	valueFile, valueEnv   string
	keepNewline           bool
	asString, asJSON      bool
	add, field, sensitive bool
	inScript              bool
}

// Spec implements Verb.
func (*Set) Spec() Spec {
	return Spec{
		Command: "set", Action: "set",
		Usage:       "ADDR PATH {VALUE | --value-file FILE | --sensitive}",
		ActionUsage: "ADDR PATH {VALUE | --value-env NAME | --value-file FILE | --sensitive}",
		Operands:    []Operand{Address, Path, Value}, Required: 2,
		Short: "Change a stored attribute, field or sensitivity mark",
		Long: `Change the value at PATH in each object that ADDR, an address or a pattern, selects.

VALUE is read by the attribute's type: a string stands as it is, and any other type
is JSON. It is checked against the provider's schema when one is at hand, and
otherwise against what is stored. Put -- before a VALUE that starts with a dash.`,
		Example: `  tfsurgeon set random_password.db special false
  tfsurgeon set 'aws_subnet.*' 'tags["kubernetes.io/role/elb"]' 1
  tfsurgeon set aws_db_instance.main password --value-file - --yes < password.txt
  tfsurgeon set aws_instance.web user_data --sensitive
  tfsurgeon set aws_instance.web --field schema_version 1`,
		Key: Key{Press: "e", Label: "edit", Meaning: "change the attribute under the cursor"},
	}
}

// Declare implements Verb.
func (s *Set) Declare(flags Flags) {
	flags.StringVar(&s.deposed, "deposed", "", deposedUsage)
	flags.StringVar(&s.valueFile, "value-file", "", "read a secret VALUE from `FILE`; - is standard input")
	flags.BoolVar(&s.keepNewline, "keep-newline", false, "with --value-file, keep the line ending of a single line")
	flags.BoolVar(&s.asString, "as-string", false, "take VALUE as a string")
	flags.BoolVar(&s.asJSON, "as-json", false, "take VALUE as JSON")
	flags.BoolVar(&s.add, "add", false, "allow an attribute that is not known")
	flags.BoolVar(&s.field, "field", false, fieldUsage)
	flags.BoolVar(&s.sensitive, "sensitive", false, "mark PATH sensitive")
	cmdline.Exclusive(flags.FlagSet, "as-string", "as-json")
	cmdline.Exclusive(flags.FlagSet, "field", "sensitive")
	s.inScript = flags.InScript
	if s.inScript {
		flags.StringVar(&s.valueEnv, "value-env", "", "read a secret VALUE from the variable `NAME`")
		cmdline.Exclusive(flags.FlagSet, "value-env", "value-file")
	}
}

// Read implements Verb.
func (s *Set) Read(operands []string, in Input) (Edit, error) {
	path, err := readPath(operands[1])
	if err != nil {
		return Edit{}, err
	}
	place := op.Place{Address: operands[0], Deposed: s.deposed, Path: operands[1]}
	inline := len(operands) == 3
	outside := s.valueFile != "" || s.valueEnv != ""

	var text string
	switch {
	case inline && !outside:
		text = operands[2]
	case outside && !inline:
		text, err = s.outsideValue(in)
		if err != nil {
			return Edit{}, err
		}
	case s.sensitive && !inline:
		return editOf(op.Mark{Place: place})
	case s.inScript:
		return Edit{}, cmdline.Errorf("set takes %s", s.Spec().ActionUsage)
	default:
		return Edit{}, cmdline.Errorf("set takes either VALUE or --value-file FILE")
	}

	edit := Edit{Ops: s.ops(place, text)}
	if outside || s.sensitive || looksSecret(path, text) {
		edit.Secret = text
		edit.Hidden = path[:1]
	}
	return edit, nil
}

// readPath quotes nothing in its errors, since the word may be a misplaced value.
func readPath(word string) (statefile.Path, error) {
	beforeKeys, _, _ := strings.Cut(word, "[")
	if strings.Contains(beforeKeys, "=") {
		return nil, errors.New(`PATH holds an =. Give a value as a word of its own, and write a key with an = as 'tags["a=b"]'`)
	}
	path, err := statefile.ParsePath(word)
	if err != nil {
		return nil, errors.New(`PATH is not a path such as rule[0].port or 'tags["a.b"]'`)
	}
	return path, nil
}

func (s *Set) ops(place op.Place, text string) []op.Op {
	value := op.Literal{Text: text}
	if s.asString {
		value.Reading = op.AsString
	}
	if s.asJSON {
		value.Reading = op.AsJSON
	}
	if s.field {
		return []op.Op{op.SetField{Place: place, Value: value, Add: s.add}}
	}
	ops := []op.Op{op.Set{Place: place, Value: value, Add: s.add}}
	if s.sensitive {
		ops = append(ops, op.Mark{Place: place})
	}
	return ops
}

// outsideValue refuses an empty one, which is more often a command that failed than an empty secret.
func (s *Set) outsideValue(in Input) (string, error) {
	if s.valueEnv != "" {
		text := in.Getenv(s.valueEnv)
		if text == "" {
			return "", errors.New("the variable that --value-env names is unset or empty")
		}
		return text, nil
	}
	if s.inScript && s.valueFile == "-" {
		return "", errors.New("a script cannot read a value from standard input; use --value-env NAME")
	}
	data, err := in.ReadFile(s.valueFile)
	looksLikeFile := strings.ContainsAny(s.valueFile, "./") && !secret.Evident(s.valueFile)
	if errors.Is(err, fs.ErrNotExist) && !looksLikeFile {
		return "", errors.New("the file that --value-file names does not exist. It takes a file's name, and not the value")
	}
	if err != nil {
		return "", err
	}
	text, err := textenc.Value(data, s.keepNewline)
	if err != nil {
		return "", fmt.Errorf("--value-file: %w", err)
	}
	if text == "" {
		return "", cmdline.Errorf("--value-file gave no text; to store an empty string, pass '' as VALUE")
	}
	return text, nil
}

// looksSecret judges by name and form alone, since no state is at hand.
func looksSecret(path statefile.Path, value string) bool {
	if slices.Contains([]string{"", "true", "false", "null"}, value) {
		return false
	}
	return secret.Evident(value) || slices.ContainsFunc(path, func(step statefile.Key) bool {
		name, _ := step.Text()
		return secret.Name(name)
	})
}

// Spell implements Verb.
func (*Set) Spell(edit op.Op) (Words, bool) {
	switch edit := edit.(type) {
	case op.Set:
		return setWords(edit.Place, edit.Value, edit.Add), true
	case op.SetField:
		words := setWords(edit.Place, edit.Value, edit.Add)
		words.addSwitch("field", true)
		return words, true
	case op.Mark:
		words := placeWords(edit.Place)
		words.addSwitch("sensitive", true)
		return words, true
	}
	return Words{}, false
}

func placeWords(place op.Place) Words {
	words := Words{Operands: []string{place.Address, place.Path}}
	words.addValue("deposed", place.Deposed)
	return words
}

func setWords(place op.Place, value op.Literal, add bool) Words {
	words := placeWords(place)
	words.Operands = append(words.Operands, value.Text)
	words.addSwitch("add", add)
	words.addSwitch("as-string", value.Reading == op.AsString)
	words.addSwitch("as-json", value.Reading == op.AsJSON)
	return words
}
