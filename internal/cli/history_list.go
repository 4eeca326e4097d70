package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/history"
	"github.com/tfsurgeon/tfsurgeon/internal/write/timeline"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// entryDocument says which copy of a state something is about.
type entryDocument struct {
	Name        string    `json:"name,omitempty"`
	Time        time.Time `json:"time"`
	Serial      *uint64   `json:"serial,omitempty"`
	Transaction string    `json:"transaction,omitempty"`
	Current     bool      `json:"current"`
	Deleted     bool      `json:"deleted,omitempty"`
}

func newEntryDocument(e *timeline.Entry) entryDocument {
	document := entryDocument{Name: e.Name, Time: e.Time, Current: e.Current, Deleted: e.Deleted}
	if e.Problem == "" && !e.Deleted {
		document.Serial = &e.Serial
	}
	if e.Transaction != nil {
		document.Transaction = e.Transaction.ID
	}
	return document
}

type copyDocument struct {
	entryDocument
	Size    int64             `json:"bytes"`
	Problem string            `json:"problem,omitempty"`
	Oldest  bool              `json:"oldest,omitempty"`
	Changes []timeline.Change `json:"changes"`
	Outputs []string          `json:"outputs"`
}

type versionDocument struct {
	ID string `json:"id"`
	copyDocument
}

type historyDocument struct {
	Transactions []transactionDocument `json:"transactions"`
	Versions     []versionDocument     `json:"versions"`
	// Copies are the entries that the store has no version of.
	Copies []copyDocument `json:"copies"`
	Gaps   []string       `json:"gaps"`
}

func newHistoryDocument(j *journal.Journal, log *timeline.Log) historyDocument {
	undone := txn.UndoneBy(log.Records)
	document := historyDocument{Gaps: log.Gaps()}
	for _, r := range log.Records {
		document.Transactions = append(document.Transactions, newTransactionDocument(j, r, undone[r.ID]))
	}
	for _, e := range log.Entries {
		entry := copyDocument{entryDocument: newEntryDocument(e), Size: e.Size, Problem: e.Problem, Oldest: e.Oldest, Changes: e.Changes, Outputs: e.Outputs}
		if e.Version == "" {
			document.Copies = append(document.Copies, entry)
		} else {
			document.Versions = append(document.Versions, versionDocument{ID: e.Version, copyDocument: entry})
		}
	}
	return document
}

// readPast also finds a file or a workspace that has been deleted, as long as there is a copy of it.
func (f *factory) readPast(ctx context.Context, limit int) (locate.Target, *timeline.Log, error) {
	target, missing := f.Target(ctx)
	if missing != nil {
		var err error
		if target, err = f.pastTarget(ctx); err != nil {
			return target, nil, missing
		}
	}
	log, err := timeline.Read(ctx, f.Session, target, limit)
	if missing != nil && (err != nil || !log.HasCopies()) {
		return target, nil, missing
	}
	if err != nil || log.HasCopies() || len(log.Records) > 0 {
		return target, log, err
	}
	// An empty history must not hide a wrong name or a refused credential.
	_, err = target.Native().Store.Read(ctx)
	if err != nil && !errors.Is(err, backend.ErrNoState) {
		return target, nil, err
	}
	return target, log, nil
}

// listPast lists the writes of the state, whoever made them.
func listPast(ctx context.Context, f *factory, j *journal.Journal, limit int) error {
	if limit == 0 {
		target, err := f.Target(ctx)
		if err != nil {
			return err
		}
		return listJournal(f, j, target.Store.Location())
	}
	target, log, err := f.readPast(ctx, limit)
	if err != nil {
		return err
	}
	location := target.Store.Location()
	for _, problem := range log.Unlisted {
		f.Warnf("%s", problem)
	}
	if f.flags.json {
		return f.result(newHistoryDocument(j, log))
	}
	if !log.HasCopies() {
		return listTransactions(f, log.Records, location)
	}
	if err := pastTable(f.style(), log, location).Write(f.out); err != nil {
		return err
	}
	for _, gap := range log.Gaps()[len(log.Unlisted):] {
		fmt.Fprintf(f.errOut, "Note: %s.\n", termtext.Line(gap))
	}
	if log.Whole > limit {
		fmt.Fprintf(f.errOut, "To see all of them, add --versions %d.\n", log.Whole)
	}
	return nil
}

func pastTable(style termtext.Style, log *timeline.Log, location string) *termtext.Table {
	hasVersions := slices.ContainsFunc(log.Entries, func(e *timeline.Entry) bool { return e.Version != "" })
	table := &termtext.Table{}
	// Cells are in the order of history.RecordColumns.
	row := func(paint func(string) string, version, changes string, cells []string) {
		cells = slices.Insert(cells, changesColumn, changes)
		if hasVersions {
			cells = slices.Insert(cells, 1, version)
		}
		table.PaintedRow(paint, cells...)
	}
	row(style.Bold, "VERSION", "CHANGES", history.RecordColumns())
	undone := txn.UndoneBy(log.Records)
	for _, write := range log.Writes() {
		var version, changes string
		var cells []string
		if e := write.Entry; e != nil {
			changes = e.Summary()
			cells = []string{copyCell(e), e.TimeText(), e.SerialText()}
			if e.Version != "" {
				version = backend.VersionPrefix + e.Version
				cells[0] = "-"
			}
		}
		if r := write.Record; r != nil {
			state, _ := r.StateAt(location)
			cells = history.RecordCells(r, state, undone[r.ID])
		}
		row(nil, version, changes, cells)
	}
	return table
}

// changesColumn follows the ID, the time and the serial.
const changesColumn = 3

func copyCell(e *timeline.Entry) string {
	if e.Name == "" {
		return "now"
	}
	return e.Name
}

// listJournal lists the transactions on the state at location, or on every state for "". It reads no state.
func listJournal(f *factory, j *journal.Journal, location string) error {
	records, err := j.List(location)
	if err != nil && len(records) == 0 {
		return err
	} else if err != nil {
		f.Warnf("%v", err)
	}
	if f.flags.json {
		return f.result(newHistoryDocument(j, &timeline.Log{Records: records}))
	}
	return listTransactions(f, records, location)
}

// listTransactions gives the serials of the state at only or, if that is "", a row for each state of each transaction.
func listTransactions(f *factory, records []*journal.Record, only string) error {
	undone := txn.UndoneBy(records)
	if len(records) == 0 {
		_, err := fmt.Fprintln(f.errOut, "The journal has no transactions here.")
		return err
	}
	var table termtext.Table
	row := func(paint func(string) string, location string, cells ...string) {
		if only == "" {
			cells = append(cells, location)
		}
		table.PaintedRow(paint, cells...)
	}
	row(f.style().Bold, "STATE", history.RecordColumns()...)
	runs := byRun(records)
	for _, r := range records {
		if run := runs[r.Run]; run != nil && only == "" {
			if r == run[0] {
				cells, states := history.RunCells(run, undone)
				row(nil, states, cells...)
			}
			continue
		}
		for _, state := range r.States {
			if only == "" || state.Location == only {
				row(nil, state.Location, history.RecordCells(r, state, undone[r.ID])...)
			}
		}
	}
	return table.Write(f.out)
}
