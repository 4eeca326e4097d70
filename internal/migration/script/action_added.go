package script

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// operands parses the flags that the verb has declared, and returns the other words.
func (r *reading) operands(least, most int) ([]string, error) {
	err := r.flags.Parse(r.words)
	if err != nil && slices.Contains(mayHoldSecret, r.Verb) {
		err = fmt.Errorf("a word that starts with a dash is not a valid flag of %s; if it is a value, put it last, after --", r.Verb)
	}
	// An empty variable must not turn --deposed into the live object.
	r.flags.Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = fmt.Errorf("--%s was given an empty value", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	return r.flags.Args(), r.count(r.flags.Args(), least, most)
}

func (r *reading) atMostOne(names ...string) error {
	given := slices.DeleteFunc(names, func(name string) bool { return !r.flags.Changed(name) })
	if len(given) > 1 {
		return fmt.Errorf("--%s cannot go with --%s", given[0], given[1])
	}
	return nil
}

func (r *reading) move() error {
	keyFrom := r.flags.String("key-from", "", "")
	words, err := r.operands(2, -1)
	if err != nil {
		return err
	}
	if len(words)%2 != 0 {
		return errors.New("the last source has no destination")
	}
	var move op.Move
	for pair := range slices.Chunk(words, 2) {
		to := pair[1]
		if *keyFrom != "" {
			to = op.KeyFrom(to, *keyFrom)
		}
		move.Pairs = append(move.Pairs, op.Pair{From: pair[0], To: to})
	}
	r.Ops = []op.Op{move}
	return nil
}

func (r *reading) forget() (err error) {
	var remove op.Remove
	r.flags.StringVar(&remove.Deposed, "deposed", "", "")
	r.flags.BoolVar(&remove.AllDeposed, "all-deposed", false, "")
	remove.Addresses, err = r.operands(1, -1)
	r.Ops = []op.Op{remove}
	return errors.Join(err, r.atMostOne("deposed", "all-deposed"))
}

func (r *reading) rebind() error {
	if len(r.words) > 0 && r.words[0] == "--" { // It has no flags, and a legacy source starts with a dash.
		r.words = r.words[1:]
	}
	words, err := r.literal(2, -1)
	if err != nil {
		return err
	}
	r.Ops = []op.Op{op.ReplaceProvider{From: words[0], To: words[1], Addresses: words[2:]}}
	_, err = provideraddr.NewReplacement(words[0], words[1])
	return err
}

func (r *reading) taint() error {
	words, err := r.operands(1, -1)
	if r.Ops = []op.Op{op.Taint{Addresses: words}}; r.Verb == "untaint" {
		r.Ops = []op.Op{op.Untaint{Addresses: words}}
	}
	return err
}

func (r *reading) promote() error {
	key := r.flags.String("deposed", "", "")
	words, err := r.operands(1, 1)
	if err != nil {
		return err
	}
	if *key == "" {
		return errors.New("promote needs --deposed KEY")
	}
	r.Ops = []op.Op{op.Promote{Address: words[0], Deposed: *key}}
	return nil
}

func (r *reading) unset() error {
	f := r.flags
	deposed, field, sensitive, remove := f.String("deposed", "", ""), f.Bool("field", false, ""), f.Bool("sensitive", false, ""), f.Bool("remove", false, "")
	words, err := r.operands(2, 2)
	if err != nil {
		return err
	}
	switch place := (op.Place{Address: words[0], Deposed: *deposed, Path: words[1]}); {
	case *field:
		r.Ops = []op.Op{op.UnsetField{Place: place}}
	case *sensitive:
		r.Ops = []op.Op{op.Unmark{Place: place}}
	default:
		r.Ops = []op.Op{op.Unset{Place: place, Remove: *remove}}
	}
	_, err = statefile.ParsePath(words[1])
	return errors.Join(err, r.atMostOne("field", "sensitive", "remove"))
}

func (r *reading) set() error {
	f := r.flags
	deposed, variable, file := f.String("deposed", "", ""), f.String("value-env", "", ""), f.String("value-file", "", "")
	field, sensitive, add := f.Bool("field", false, ""), f.Bool("sensitive", false, ""), f.Bool("add", false, "")
	asString, asJSON, keepNewline := f.Bool("as-string", false, ""), f.Bool("as-json", false, ""), f.Bool("keep-newline", false, "")
	words, err := r.operands(2, 3)
	if err = errors.Join(err, r.atMostOne("as-string", "as-json"), r.atMostOne("field", "sensitive"), r.atMostOne("value-env", "value-file")); err != nil {
		return err
	}
	path, err := statefile.ParsePath(words[1])
	if err != nil {
		return errors.New(`PATH is not a path such as rule[0].port or 'tags["a.b"]'`) // It may be a misplaced value.
	}
	place, outside := op.Place{Address: words[0], Deposed: *deposed, Path: words[1]}, *variable+*file != ""
	var value op.Literal
	switch {
	case len(words) == 3 && !outside:
		value.Text = words[2]
	case len(words) == 2 && outside:
		if value.Text, err = r.outsideValue(*variable, *file, *keepNewline); err != nil {
			return err
		}
	case len(words) == 2 && *sensitive:
		r.Text, r.Ops = join([]string{"set", words[0], words[1], "--sensitive"}), []op.Op{op.Mark{Place: place}}
		return nil
	default:
		return errors.New("set takes " + r.usage)
	}
	r.Text = join([]string{"set", words[0], words[1]}) + " " + secret.Mask
	if outside || *sensitive || isSecret(path, value.Text) {
		r.Secrets, r.Hidden = []string{value.Text}, path[:1]
	}
	if *asString {
		value.Reading = op.AsString
	} else if *asJSON {
		value.Reading = op.AsJSON
	}
	if r.Ops = []op.Op{op.Set{Place: place, Value: value, Add: *add}}; *field {
		r.Ops = []op.Op{op.SetField{Place: place, Value: value, Add: *add}}
	} else if *sensitive {
		r.Ops = append(r.Ops, op.Mark{Place: place})
	}
	return nil
}

// isSecret judges by name and looks alone, since no state is at hand.
func isSecret(path statefile.Path, value string) bool {
	if slices.Contains([]string{"", "true", "false", "null"}, value) {
		return false
	}
	return secret.Evident(value) || slices.ContainsFunc(path, func(step statefile.Key) bool {
		name, _ := step.Text()
		return secret.Name(name)
	})
}

// outsideValue reads a value that the script does not hold.
func (r *reading) outsideValue(variable, file string, keepNewline bool) (string, error) {
	if variable != "" {
		if value := r.getenv(variable); value != "" {
			return value, nil
		}
		return "", errors.New("the variable that --value-env names is unset or empty")
	}
	if file == "-" {
		return "", errors.New("a script cannot read a value from standard input; use --value-env NAME")
	}
	data, err := readFile(within(r.Dir, file), textenc.MaxText)
	if err != nil {
		return "", err
	}
	text, err := textenc.Value(data, keepNewline)
	if err == nil && text == "" {
		err = errors.New("--value-file gave no text")
	}
	return text, err
}

func (r *reading) adopt() error {
	a, f := &Adopt{}, r.flags
	f.StringVar(&a.Mode, "mode", "", "")
	f.StringVar(&a.Provider, "provider", "", "")
	f.StringVar(&a.Like, "like", "", "")
	f.StringVar(&a.Out, "out", "", "")
	f.StringArrayVar(&a.Set, "set", nil, "")
	f.IntVar(&a.MaxRounds, "max-rounds", 0, "")
	f.BoolVar(&a.AllowUnverified, "allow-unverified", false, "")
	f.StringArrayVar(&a.AllowUnread, "allow-unread-value", nil, "")
	f.BoolVar(&a.AllowDuplicate, "allow-duplicate", false, "")
	f.BoolVar(&a.UnsetVariables, "unset-variables", false, "")
	words, err := r.operands(2, 2)
	switch {
	case err != nil:
		return err
	case !slices.Contains([]string{"", "auto", "import", "skeleton"}, a.Mode):
		return errors.New("--mode is auto, import or skeleton")
	case f.Changed("max-rounds") && a.MaxRounds < 1:
		return errors.New("--max-rounds must be at least 1")
	}
	for _, assignment := range a.Set {
		name, value, assigns := strings.Cut(assignment, "=")
		path, err := statefile.ParsePath(name)
		if !assigns {
			return errors.New("--set takes PATH=VALUE")
		} else if err == nil && isSecret(path, value) {
			r.Secrets = append(r.Secrets, value)
		}
	}
	addr, err := r.object(words[0], words[1])
	a.Address, a.ID, r.Adopt = addr.String(), words[1], a
	return err
}

func (r *reading) upgrade() error {
	r.Upgrade = &Upgrade{Sources: map[string]string{}}
	r.flags.BoolVar(&r.Upgrade.Flat, "flat", false, "")
	providers := r.flags.StringArray("provider", nil, "")
	_, err := r.operands(0, 0)
	for _, assignment := range *providers {
		name, source, _ := strings.Cut(assignment, "=")
		if name == "" || source == "" || r.Upgrade.Sources[name] != "" {
			return errors.New("--provider takes NAME=SOURCE, once for each name")
		}
		r.Upgrade.Sources[name] = source
	}
	return err
}
