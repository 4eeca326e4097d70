package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
)

type objectHistoryDocument struct {
	Events []eventDocument `json:"events"`
	// Complete means that there are no Gaps.
	Complete bool     `json:"complete"`
	Gaps     []string `json:"gaps"`
}

type eventDocument struct {
	entryDocument
	timeline.Change
	Oldest  bool   `json:"oldest,omitempty"`
	Restore string `json:"restore,omitempty"`
}

// showObjectHistory exits 2 if a copy that is kept could not be read, since an event may then be missing.
func showObjectHistory(ctx context.Context, f *factory, address string) error {
	target, log, err := f.readPast(ctx, timeline.All)
	if err != nil {
		return err
	}
	gaps := log.Gaps()
	events, err := log.Object(address)
	if err != nil && len(gaps) > 0 {
		return fmt.Errorf("%w\n%s", err, incomplete(gaps))
	}
	if err != nil {
		return err
	}

	document := objectHistoryDocument{Complete: len(gaps) == 0, Gaps: gaps}
	for _, event := range events {
		entry := eventDocument{entryDocument: newEntryDocument(event.Entry), Change: event.Change, Oldest: event.Entry.Oldest}
		if event.RestoreFrom != "" {
			entry.Restore = f.Command(target, restoreWords(event)...)
		}
		document.Events = append(document.Events, entry)
		if !f.flags.json {
			printEvent(f, event, entry.Restore)
		}
	}
	if len(gaps) > 0 && !f.flags.json {
		fmt.Fprintf(f.out, "\n%s\n", incomplete(gaps))
	}
	err = f.result(document)
	if log.Unread() {
		return errors.Join(err, errFindings)
	}
	return err
}

func restoreWords(event timeline.Event) []string {
	switch {
	case event.Whole:
		return []string{"history", "restore", event.RestoreFrom}
	case event.OtherLineage:
		return []string{"history", "restore", event.RestoreFrom, event.RestoreAddress, "--ignore-lineage"}
	}
	return []string{"history", "restore", event.RestoreFrom, event.RestoreAddress}
}

func printEvent(f *factory, event timeline.Event, restore string) {
	e := event.Entry
	heading := fmt.Sprintf("%s  serial %s  %s", e.TimeText(), e.SerialText(), e.Label())
	if e.Transaction != nil {
		heading += "  " + e.Transaction.Command
	}
	fmt.Fprintln(f.out, f.style().Bold(termtext.Line(heading)))
	fmt.Fprintf(f.out, "  %s\n", termtext.Line(event.Subject()+" "+event.Describe()))
	if restore != "" {
		fmt.Fprintf(f.out, "  To bring it back: %s\n", termtext.Line(restore))
	}
}

func incomplete(gaps []string) string {
	return "This history may be incomplete:\n  " + termtext.Text(strings.Join(gaps, "\n  "))
}
