package cli

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/tfsurgeon/tfsurgeon/internal/base/cmdline"
	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/stateset"
)

// addStatesFlag is for a command that needs a whole set to be right.
func addStatesFlag(cmd *cobra.Command, f *factory) {
	cmd.Flags().StringArrayVar(&f.States, "states", nil, "work on every state that `GLOB` matches, such as 'live/**' or 's3://bucket/**?region=...'; repeatable")
	cmdline.Exclusive(cmd.Flags(), "states", "state")
}

// addSetFlags is for a command that works on each state of a set by itself.
func addSetFlags(cmd *cobra.Command, f *factory) {
	addStatesFlag(cmd, f)
	cmd.Flags().Var(&f.Shard, "shard", "with --states, take only part `I/N` of the set; a state always falls in the same part")
	cmdline.Needs(cmd.Flags(), "states", "shard")
}

// addRowFlags is for a command that prints its results with streamRows.
func addRowFlags(cmd *cobra.Command, f *factory) {
	flags := cmd.Flags()
	flags.BoolVar(&f.flags.jsonLines, "jsonl", false, "with --states, print a line of JSON for each result as it is found")
	flags.BoolVar(&f.flags.csv, "csv", false, "with --states, print a row of CSV for each result as it is found")
	cmdline.Needs(flags, "states", "jsonl", "csv")
	cmdline.Exclusive(flags, "jsonl", "csv", "json")
}

// origin starts the JSON of each result from a set.
type origin struct {
	// State and Workspace are for the flags of those names. A URL also needs the pattern's query.
	State     string `json:"state"`
	Workspace string `json:"workspace,omitempty"`
	Location  string `json:"location"`
}

func originOf(m stateset.Member) origin {
	if m.Target.Store == nil {
		return origin{State: m.State}
	}
	return origin{m.State, m.Target.Workspace, m.Target.Store.Location()}
}

// rowSource is one kind of result from each state of a set. R is a JSON object that starts with an origin.
type rowSource[R any] struct {
	// result sets the command's result for streamRows.
	result func(f *factory, rows []R, coverage session.Coverage) error
	// done starts the summary, as "Searched" does.
	done string
	// columns head the CSV, after the state's own.
	columns []string
	cells   func(R) []string
	// find runs in parallel. It prints to text only if that is not nil, and then need not return whole rows.
	find func(ctx context.Context, sess *session.Session, m stateset.Member, text io.Writer) ([]R, error)
}

// rendered is one state's results, ready to print.
type rendered[R any] struct {
	rows    []R
	printed []byte
}

// streamRows prints each state's results as soon as those before it are out. Under --json it sets the result instead.
// Its error says that the set was not covered, and the count is that of the rows.
func streamRows[R any](ctx context.Context, f *factory, set stateset.Set, source rowSource[R]) (count int, err error) {
	printer := source.printer(f)
	coverage, err := session.Visit(ctx, f.Session, set, session.Visitor[rendered[R]]{
		Work: func(ctx context.Context, sess *session.Session, m stateset.Member) (rendered[R], error) {
			return source.render(ctx, f, sess, m)
		},
		Take: func(_ stateset.Member, r rendered[R]) error {
			count += len(r.rows)
			return printer.take(r)
		},
	})
	if errors.Is(err, errReaderGone) {
		return count, nil
	}
	if err != nil {
		return count, err
	}
	printer.end(coverage)
	return count, errors.Join(coverage.Err(), source.result(f, printer.kept, coverage))
}

// rowPrinter prints a set's rows, or under --json keeps them for the result.
type rowPrinter[R any] struct {
	f      *factory
	source rowSource[R]
	begun  bool
	kept   []R
}

func (s rowSource[R]) printer(f *factory) *rowPrinter[R] {
	return &rowPrinter[R]{f: f, source: s}
}

func (f *factory) printsText() bool { return !f.flags.json && !f.flags.jsonLines && !f.flags.csv }

// begin prints the head of a CSV, once.
func (p *rowPrinter[R]) begin() {
	if p.f.flags.csv && !p.begun {
		_ = csv.NewWriter(p.f.out).WriteAll([][]string{append([]string{"state", "workspace"}, p.source.columns...)}) // f.out keeps the error
	}
	p.begun = true
}

// print is for rows that no find has made. It leaves text to the caller.
func (p *rowPrinter[R]) print(m stateset.Member, rows []R) error {
	r, err := p.source.format(p.f, m, rows, new(bytes.Buffer))
	if err != nil {
		return err
	}
	return p.take(r)
}

func (p *rowPrinter[R]) take(r rendered[R]) error {
	p.begin()
	if p.f.flags.json {
		p.kept = append(p.kept, r.rows...)
	}
	return p.f.printStreamed(r.printed)
}

// end says how much of the set was covered.
func (p *rowPrinter[R]) end(coverage session.Coverage) {
	p.begin()
	if !p.f.flags.json {
		fmt.Fprintln(p.f.errOut, coverage.Summary(p.source.done))
	}
}

// errReaderGone ends a search whose reader has all that it wants, as head has.
var errReaderGone = errors.New("standard output was closed")

func (f *factory) printStreamed(text []byte) error {
	if len(text) == 0 {
		return nil
	}
	if termtext.IsTerminal(f.out) {
		f.progress.Stop()
	}
	_, err := f.out.Write(text)
	if f.out.gone {
		return errReaderGone
	}
	return err
}

func (s rowSource[R]) render(ctx context.Context, f *factory, sess *session.Session, m stateset.Member) (r rendered[R], err error) {
	var printed bytes.Buffer
	var text io.Writer
	if f.printsText() {
		text = &printed
	}
	if r.rows, err = s.find(ctx, sess, m, text); err != nil {
		return r, err
	}
	return s.format(f, m, r.rows, &printed)
}

// format adds the rows to what is printed, in the form that the flags ask for.
func (s rowSource[R]) format(f *factory, m stateset.Member, rows []R, printed *bytes.Buffer) (r rendered[R], err error) {
	r.rows = rows
	switch {
	case f.flags.csv:
		err = s.writeCSV(printed, m, r.rows)
	case f.flags.jsonLines:
		err = writeJSONLines(printed, r.rows)
	}
	r.printed = printed.Bytes()
	return r, err
}

func (s rowSource[R]) writeCSV(w io.Writer, m stateset.Member, rows []R) error {
	records := make([][]string, len(rows))
	for i, row := range rows {
		for _, cell := range append([]string{m.State, m.Target.Workspace}, s.cells(row)...) {
			records[i] = append(records[i], table.Inert(cell))
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}

func writeJSONLines[R any](w *bytes.Buffer, rows []R) error {
	for _, row := range rows {
		object, err := encode(row)
		if err != nil {
			return err
		}
		w.WriteString(termtext.JSONLine(object))
	}
	return nil
}
