package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/diff"
	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/merge"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// mergeFlags are those that merge and rescue share. They settle conflicts, which --yes does not.
type mergeFlags struct {
	merge.Options
	base         string
	ours, theirs bool
	keep         []string
}

func (m *mergeFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&m.keep, "keep", nil, "settle one conflict with `ADDR=SIDE`, where SIDE is ours or theirs; repeatable")
	cmd.Flags().BoolVar(&m.ours, "ours", false, "settle the remaining conflicts for the stored state")
	cmd.Flags().BoolVar(&m.theirs, "theirs", false, "settle the remaining conflicts for the other state")
	cmdline.Exclusive(cmd.Flags(), "ours", "theirs")
	addDiscardFlag(cmd, &m.Discards)
}

// options reads the base, so it comes before the lock: that may be a pipe from a command that needs it.
func (m *mergeFlags) options(cmd *cobra.Command, f *factory) (merge.Options, error) {
	opts := m.Options
	switch {
	case m.ours:
		opts.Rest = diff.Ours
	case m.theirs:
		opts.Rest = diff.Theirs
	}
	if f.canAsk() {
		opts.Ask = f.askAboutConflict
	}
	var err error
	opts.Keep, err = parseKeep(m.keep)
	if err != nil || !cmd.Flags().Changed("base") {
		return opts, err
	}
	opts.Base, err = history.ReadExisting(cmd.Context(), f.Session, m.base)
	if err != nil {
		return opts, fmt.Errorf("--base: %w", err)
	}
	return opts, nil
}

func parseKeep(values []string) (map[string]diff.Side, error) {
	keep := map[string]diff.Side{}
	for _, text := range values {
		at := strings.LastIndexByte(text, '=')
		side := diff.Side(text[at+1:])
		if at < 1 || !slices.Contains([]diff.Side{diff.Ours, diff.Theirs, diff.Both}, side) {
			return nil, cmdline.Errorf("--keep takes ADDR=ours or ADDR=theirs, not %q", text)
		}
		address := text[:at]
		if addr, err := statefile.ParseAddr(address); err == nil {
			address = addr.String()
		}
		if earlier, twice := keep[address]; twice && earlier != side {
			return nil, cmdline.Errorf("--keep gives two answers for %s", address)
		}
		keep[address] = side
	}
	return keep, nil
}

func (f *factory) askAboutConflict(ctx context.Context, conflict merge.Conflict) (diff.Side, error) {
	f.progress.Stop()
	if err := conflict.Print(f.errOut, f.errStyle()); err != nil {
		return "", err
	}
	sides := []string{string(diff.Ours), string(diff.Theirs)}
	if conflict.MayKeepBoth {
		sides = append(sides, string(diff.Both))
	}
	for {
		answer, err := f.ask(ctx, "Keep which? ["+strings.Join(sides, ", ")+"; Enter leaves it]")
		if answer == "" || err != nil || slices.Contains(sides, answer) {
			return diff.Side(answer), err
		}
		fmt.Fprintln(f.errOut, "Type one of those words in full.")
	}
}
