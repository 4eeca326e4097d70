package cli

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/errkind"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/loss"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mergeAnswers are the flags that settle conflicts, which --yes does not.
type mergeAnswers struct {
	ours, theirs bool
	keep         []string
	// forGit asks nothing: Ctrl-C at a question would end git too, which then leaves its copies of the state in the work tree.
	forGit bool
}

func (a *mergeAnswers) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.keep, "keep", nil, "settle one conflict with `ADDR=SIDE`, where SIDE is ours or theirs; repeatable")
	cmd.Flags().BoolVar(&a.ours, "ours", false, "settle the remaining conflicts for the stored state")
	cmd.Flags().BoolVar(&a.theirs, "theirs", false, "settle the remaining conflicts for the other state")
	exclusive(cmd, "ours", "theirs")
}

// unsettled says how to go on from conflicts that have no answer.
func (a mergeAnswers) unsettled(count int) error {
	text := termtext.Count(count, "conflict") + " to settle"
	if !a.forGit {
		text += ": add --keep ADDR=ours or --keep ADDR=theirs for each, or --ours or --theirs for all"
	}
	return errkind.Undone.Mark(errors.New(text))
}

// mergeChooser answers from --keep, then --ours or --theirs, then the terminal.
type mergeChooser struct {
	f        *factory
	policy   secret.Policy
	given    map[string]diff.Side
	unused   map[string]bool
	fallback diff.Side
	mayAsk   bool
	err      error
	// named are our objects whose conflict got an answer of its own, and swept those that --ours or --theirs settled.
	named, swept map[statefile.Ref]bool
}

func (a mergeAnswers) chooser(f *factory, policy secret.Policy) (*mergeChooser, error) {
	c := &mergeChooser{f: f, policy: policy, mayAsk: !a.forGit && f.canAsk(), given: map[string]diff.Side{}, unused: map[string]bool{}}
	c.named = map[statefile.Ref]bool{}
	c.swept = map[statefile.Ref]bool{}
	switch {
	case a.ours:
		c.fallback = diff.Ours
	case a.theirs:
		c.fallback = diff.Theirs
	}
	for _, text := range a.keep {
		at := strings.LastIndexByte(text, '=')
		side := diff.Side(text[at+1:])
		if at < 1 || side != diff.Ours && side != diff.Theirs && side != diff.Both {
			return nil, usageErrorf("--keep takes ADDR=ours or ADDR=theirs, not %q", text)
		}
		address := text[:at]
		if addr, err := statefile.ParseAddr(address); err == nil {
			address = addr.String()
		}
		if earlier, twice := c.given[address]; twice && earlier != side {
			return nil, usageErrorf("--keep gives two answers for %s", address)
		}
		c.given[address], c.unused[address] = side, true
	}
	return c, nil
}

func (c *mergeChooser) choose(ctx context.Context, conflict diff.Conflict) (side diff.Side) {
	for _, address := range conflictAddresses(conflict) {
		given, ok := c.given[address]
		if !ok {
			continue
		}
		delete(c.unused, address)
		if !conflict.Allows(given) {
			c.err = fmt.Errorf("%s cannot keep both sides; choose ours or theirs", address)
		} else if side != "" && side != given {
			c.err = fmt.Errorf("--keep gives two answers for the conflict at %s", address)
		}
		side = given
	}
	answered := c.named
	switch {
	case c.err != nil:
		return ""
	case side != "":
	case c.fallback != "" || !c.mayAsk:
		side = c.fallback
		answered = c.swept
	default:
		side, c.err = c.ask(ctx, conflict)
	}
	if conflict.Ours != nil {
		answered[conflict.Ours.Ref()] = true
	}
	return side
}

// unagreed leaves out the losses that were decided. --theirs, or the other side's own removal since a
// proven base, decides about an object, which can be adopted again. It does not give up a secret.
func (c *mergeChooser) unagreed(losses []loss.Loss, provenBase bool) []loss.Loss {
	return slices.DeleteFunc(losses, func(l loss.Loss) bool {
		if c.named[l.Ref] {
			return true
		}
		return l.Kind == loss.Object && (provenBase || c.swept[l.Ref])
	})
}

func (c *mergeChooser) ask(ctx context.Context, conflict diff.Conflict) (diff.Side, error) {
	c.f.progress.Stop()
	if err := newMergeConflict(conflict, c.policy).print(c.f.errOut, c.f.errStyle()); err != nil {
		return "", err
	}
	options := "ours, theirs"
	if conflict.Allows(diff.Both) {
		options += ", both"
	}
	for {
		answer, err := c.f.ask(ctx, "Keep which? ["+options+"; Enter leaves it]")
		if answer == "" || err != nil || conflict.Allows(diff.Side(answer)) {
			return diff.Side(answer), err
		}
		fmt.Fprintln(c.f.errOut, "Type one of those words in full.")
	}
}

// checkUsed refuses an answer that met no conflict: with --ours, a typo would give up the wrong object.
func (c *mergeChooser) checkUsed() error {
	if len(c.unused) > 0 {
		return fmt.Errorf("--keep names %s, where no conflict came up", termtext.Some(slices.Sorted(maps.Keys(c.unused)), 5))
	}
	return nil
}

// conflictAddresses are the one or two names that --keep knows a conflict by.
func conflictAddresses(c diff.Conflict) (addresses []string) {
	for _, o := range []*statefile.Object{c.Ours, c.Theirs} {
		if o != nil {
			addresses = append(addresses, o.Ref().String())
		}
	}
	for _, output := range []*statefile.Output{c.OurOutput, c.TheirOutput} {
		if output != nil {
			addresses = append(addresses, "output."+output.Name)
		}
	}
	return slices.Compact(addresses)
}
