package script

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/object/typefacts"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// grammar says how the words of one action are read.
type grammar struct {
	usage string
	read  func(*reading) error
	// mayHoldSecret keeps the action's text from being shown until it has been understood.
	mayHoldSecret bool
	takesPath     bool
}

// reading is an action whose words are being read.
type reading struct {
	*Action
	Reader
	grammar
	words []string // after the verb
	flags *pflag.FlagSet
}

// otherActions are those that are not in the table of verbs: tfmigrate's, and those that take plans.
var otherActions = map[string]grammar{
	"mv":               {usage: "SRC DST", read: (*reading).mv},
	"xmv":              {usage: "PATTERN TEMPLATE", read: (*reading).xmv},
	"rm":               {usage: "ADDR...", read: (*reading).rm},
	"import":           {usage: "ADDR ID", read: (*reading).importObject, mayHoldSecret: true},
	"replace-provider": {usage: "FROM TO", read: (*reading).replaceProvider},
	"adopt":            {usage: "ADDR ID", read: (*reading).adopt, mayHoldSecret: true},
	"upgrade":          {usage: "only flags", read: (*reading).upgrade},
}

func grammarOf(action string) (grammar, bool) {
	if other, known := otherActions[action]; known {
		return other, true
	}
	v := verb.OfAction(action)
	if v == nil {
		return grammar{}, false
	}
	spec := v.Spec()
	return grammar{
		usage:         cmp.Or(spec.ActionUsage, spec.Usage),
		read:          func(r *reading) error { return r.edit(v) },
		mayHoldSecret: slices.Contains(spec.Operands, verb.Value),
		takesPath:     slices.Contains(spec.Operands, verb.Path),
	}, true
}

func actionNames() []string {
	names := slices.Collect(maps.Keys(otherActions))
	for _, v := range verb.All() {
		names = append(names, v.Spec().Action)
	}
	slices.Sort(names)
	return names
}

func (r Reader) readAction(a *Action, text string) error {
	words, err := Split(text)
	if err != nil {
		words = strings.Fields(text)
	}
	if len(words) == 0 {
		return errors.New("the action is empty")
	}
	g, known := grammarOf(words[0])
	a.Verb = words[0]
	a.Text = strings.TrimSpace(text)
	if !known || g.mayHoldSecret {
		a.Text = opening(words)
	}
	if err != nil {
		return err
	}
	if !known {
		return fmt.Errorf("unknown action; there are %s", strings.Join(actionNames(), ", "))
	}
	flags := pflag.NewFlagSet(a.Verb, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	err = g.read(&reading{Action: a, Reader: r, grammar: g, words: words[1:], flags: flags})
	if err != nil && g.takesPath {
		a.Text = opening(words) // A word too many may be a value.
	}
	return err
}

// opening shows a verb and its address, and nothing that could be a value.
func opening(words []string) string {
	shown := words[:1]
	if len(words) > 1 && !strings.Contains(words[1], "=") {
		shown = words[:2]
	}
	if len(shown) < len(words) {
		return strings.Join(shown, " ") + " ..."
	}
	return strings.Join(shown, " ")
}

// count checks the number of operands; a negative most has no limit.
func (r *reading) count(operands []string, least, most int) error {
	if len(operands) < least || (most >= 0 && len(operands) > most) {
		return fmt.Errorf("%s takes %s, and was given %d words", r.Verb, r.usage, len(operands))
	}
	return nil
}

// literal returns the operands of one of tfmigrate's verbs, which have no flags.
func (r *reading) literal(least, most int) ([]string, error) {
	return r.words, r.count(r.words, least, most)
}

func (r *reading) mv() error {
	words, err := r.literal(2, 2)
	if err != nil {
		return err
	}
	move, err := newLiteralMove(words[0], words[1])
	r.Ops = []op.Op{move}
	return err
}

func (r *reading) xmv() error {
	words, err := r.literal(2, 2)
	if err != nil {
		return err
	}
	if !strings.Contains(words[0], "*") {
		return r.mv()
	}
	move, err := newWildcardMove(words[0], words[1])
	r.Ops = []op.Op{move}
	return err
}

func (r *reading) rm() error {
	words, err := r.literal(1, -1)
	if err != nil {
		return err
	}
	var remove literalRemove
	for _, word := range words {
		addr, err := parseLiteral(word, "forget")
		if err != nil {
			return err
		}
		remove = append(remove, addr)
	}
	r.Ops = []op.Op{remove}
	return nil
}

func (r *reading) importObject() error {
	words, err := r.literal(2, 2)
	if err != nil {
		return err
	}
	addr, err := r.object(words[0], words[1])
	r.Import = &Import{Address: addr.String(), ID: words[1]}
	return err
}

// object checks what import and adopt take, and shows the ID unless it is a secret, as a password's is.
func (r *reading) object(address, id string) (statefile.Addr, error) {
	addr, err := parseLiteral(address, "")
	switch {
	case err != nil:
		return addr, err
	case addr.IsModule() || addr.Mode != statefile.Managed:
		return addr, fmt.Errorf("%s is not a managed resource", addr)
	case id == "":
		return addr, errors.New("the ID is empty")
	}
	r.Text = join([]string{r.Verb, address, id})
	if typefacts.Of(addr.Type).SecretID || secret.Evident(id) {
		r.Text = join([]string{r.Verb, address}) + " " + secret.Mask
		r.Secrets = append(r.Secrets, id)
	}
	return addr, nil
}

func (r *reading) replaceProvider() error {
	words, err := r.literal(2, 2)
	if err != nil {
		return fmt.Errorf("%w; rebind takes addresses too", err)
	}
	var sources [2]string
	for i, word := range words {
		address, err := provideraddr.Parse(word)
		if err != nil {
			return err
		}
		if !address.Bare || address.Module != "" || address.Alias != "" {
			return fmt.Errorf("%s is not a provider's source; rebind takes aliases and modules", word)
		}
		sources[i] = word
		if address.Namespace == "" {
			sources[i] = "hashicorp/" + word
		}
	}
	r.Ops = []op.Op{literalReplace{sources[0], sources[1]}}
	return nil
}
