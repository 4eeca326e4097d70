package script

import (
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/hint"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
)

// This file reads the actions that are commands of ours, and not tfmigrate's.

// operands parses the command's flags, and returns the other words.
func (r *reading) operands(command verb.Flagged, least, most int) ([]string, error) {
	command.Declare(verb.Flags{FlagSet: r.flags, InScript: true})
	r.flags.VisitAll(func(flag *pflag.Flag) { r.settings = append(r.settings, hint.Setting(flag.Name)) })
	err := r.flags.Parse(r.words)
	if err != nil && r.mayHoldSecret {
		return nil, fmt.Errorf("a word that starts with a dash is not a valid flag of %s; if it is a value, put it last, after --", r.Verb)
	}
	if err != nil {
		return nil, err
	}
	if err := cmdline.Check(r.flags); err != nil {
		return nil, err
	}
	return r.flags.Args(), r.count(r.flags.Args(), least, most)
}

func (r *reading) edit(v verb.Verb) error {
	spec := v.Spec()
	// A legacy provider starts with a dash, and has never needed -- in a script.
	if spec.Operands[0] == verb.Provider && !slices.Contains(r.words, "--") {
		r.words = append([]string{"--"}, r.words...)
	}
	operands, err := r.operands(v, spec.Required, spec.Most())
	if err != nil {
		return err
	}
	edit, err := v.Read(operands, verb.Input{
		ReadFile: func(name string) ([]byte, error) { return readFile(within(r.Dir, name), textenc.MaxText) },
		Getenv:   r.getenv,
	})
	if err != nil {
		return err
	}
	r.Ops = edit.Ops
	r.Hidden = edit.Hidden
	if edit.Secret != "" {
		r.Secrets = []string{edit.Secret}
	}

	position := slices.Index(spec.Operands, verb.Value)
	hasValue := len(operands) > position || edit.Secret != ""
	if position >= 0 && hasValue {
		r.Text = join(append([]string{r.Verb}, operands[:position]...)) + " " + secret.Mask
	} else if position >= 0 {
		r.Text = join(append([]string{r.Verb}, r.words...))
	}
	return nil
}

func (r *reading) adopt() error {
	a := &Adopt{}
	words, err := r.operands(a, 2, 2)
	if err != nil {
		return err
	}
	if err := a.Check(r.flags); err != nil {
		return err
	}
	r.Secrets = a.Secrets()
	addr, err := r.object(words[0], words[1])
	a.Address = addr.String()
	a.ID = words[1]
	r.Adopt = a
	return err
}

func (r *reading) upgrade() error {
	var flags verb.Upgrade
	if _, err := r.operands(&flags, 0, 0); err != nil {
		return err
	}
	sources, err := flags.Sources()
	r.Upgrade = &Upgrade{Sources: sources, Flat: flags.Flat}
	return err
}
