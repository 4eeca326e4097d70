package script

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// reading is an action whose words are being read.
type reading struct {
	*Action
	Reader
	words []string // after the verb
	flags *pflag.FlagSet
	usage string
}

var verbs = map[string]struct {
	usage string
	read  func(*reading) error
}{
	"mv":               {"SRC DST", (*reading).mv},
	"xmv":              {"PATTERN TEMPLATE", (*reading).xmv},
	"rm":               {"ADDR...", (*reading).rm},
	"import":           {"ADDR ID", (*reading).importObject},
	"replace-provider": {"FROM TO", (*reading).replaceProvider},

	"move":    {"SRC DST [SRC DST...]", (*reading).move},
	"forget":  {"ADDR...", (*reading).forget},
	"rebind":  {"FROM TO [ADDR...]", (*reading).rebind},
	"set":     {"ADDR PATH {VALUE | --value-env NAME | --value-file FILE | --sensitive}", (*reading).set},
	"unset":   {"ADDR PATH", (*reading).unset},
	"taint":   {"ADDR...", (*reading).taint},
	"untaint": {"ADDR...", (*reading).taint},
	"promote": {"ADDR --deposed KEY", (*reading).promote},
	"adopt":   {"ADDR ID", (*reading).adopt},
	"upgrade": {"only flags", (*reading).upgrade},
}

// mayHoldSecret lists the verbs whose text is shown only once it has been understood.
var mayHoldSecret = []string{"set", "import", "adopt"}

func (r Reader) readAction(a *Action, text string) error {
	words, err := Split(text)
	if err != nil {
		words = strings.Fields(text)
	}
	if len(words) == 0 {
		return errors.New("the action is empty")
	}
	verb, known := verbs[words[0]]
	a.Verb, a.Text = words[0], strings.TrimSpace(text)
	if !known || slices.Contains(mayHoldSecret, a.Verb) {
		a.Text = opening(words)
	}
	switch {
	case err != nil:
		return err
	case !known:
		return fmt.Errorf("unknown action; there are %s", strings.Join(slices.Sorted(maps.Keys(verbs)), ", "))
	}
	flags := pflag.NewFlagSet(a.Verb, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return verb.read(&reading{Action: a, Reader: r, words: words[1:], flags: flags, usage: verb.usage})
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
	if len(operands) < least || most >= 0 && len(operands) > most {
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
	if strings.HasSuffix(addr.Type, "_password") || addr.Type == "random_bytes" || secret.Evident(id) {
		r.Text, r.Secrets = join([]string{r.Verb, address})+" "+secret.Mask, append(r.Secrets, id)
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
		if sources[i] = word; address.Namespace == "" {
			sources[i] = "hashicorp/" + word
		}
	}
	r.Ops = []op.Op{literalReplace{sources[0], sources[1]}}
	return nil
}
