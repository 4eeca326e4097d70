package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
)

var errNoHistory = errors.New("the settings have no history block; add one, or name other settings with --config")

func (c *scriptCommand) list(ctx context.Context, args []string) error {
	if len(args) == 1 && c.status == "all" { // A flag whose value is optional does not take the next word.
		c.status = args[0]
		args = nil
	}
	if len(args) > 0 || !slices.Contains([]string{"all", "unapplied"}, c.status) {
		return cmdline.Errorf("--status takes all or unapplied, and no file")
	}
	if c.settings.History == nil {
		return errNoHistory
	}
	records, err := c.settings.History.Read(ctx)
	if err != nil {
		return err
	}
	names, err := c.settings.Files()
	if err != nil {
		return err
	}
	type entry struct {
		File      string    `json:"file"`
		Applied   bool      `json:"applied"`
		AppliedAt time.Time `json:"applied_at,omitzero"`
	}
	var entries []entry
	for _, name := range names {
		if record, applied := records.Applied(name); !applied || c.status == "all" {
			entries = append(entries, entry{name, applied, record.AppliedAt})
		}
	}
	if c.f.flags.json {
		return c.f.result(struct {
			Migrations []entry `json:"migrations"`
		}{entries})
	}
	for _, e := range entries {
		fmt.Fprintln(c.f.out, termtext.Line(e.File))
	}
	return nil
}

func (c *scriptCommand) unlockHistory(ctx context.Context, args []string) (err error) {
	switch {
	case len(args) > 0:
		return cmdline.Errorf("--unlock-history takes the lock's ID, and no file")
	case c.settings.History == nil:
		return errNoHistory
	}
	document := struct {
		Location string `json:"location"`
		Released bool   `json:"released"`
	}{Location: c.settings.History.Location()}
	defer func() { err = errors.Join(err, c.f.result(document)) }()
	fmt.Fprintln(c.f.screen(), "Release the history's lock only if the job that holds it is dead: two jobs could otherwise apply one file.")
	if proceed, err := c.f.approveBy(ctx, c.write, releaseLock); !proceed {
		return err
	}
	if err := c.settings.History.Release(ctx, c.unlock); err != nil {
		return err
	}
	document.Released = true
	fmt.Fprintf(c.f.screen(), "Unlocked %s.\n", termtext.Line(c.settings.History.Location()))
	return nil
}
