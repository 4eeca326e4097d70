package cli

import (
	"context"

	"github.com/tfsurgeon/tfsurgeon/internal/migration/statecopy"
	"github.com/tfsurgeon/tfsurgeon/internal/terraform/verify"
)

type migrationDocument struct {
	Written  bool                `json:"written"`
	Verdict  verify.Level        `json:"verdict,omitempty"`
	States   []migratedDocument  `json:"states"`
	Backend  *newBackendDocument `json:"backend,omitempty"`
	Carried  []string            `json:"carried"`
	Dropped  []statecopy.Dropped `json:"dropped"`
	Warnings []string            `json:"warnings"`
}

type migratedDocument struct {
	Workspace   string             `json:"workspace,omitempty"`
	Source      string             `json:"source"`
	Destination string             `json:"destination"`
	Action      statecopy.Action   `json:"action,omitempty"`
	Done        bool               `json:"done"`
	Comparison  string             `json:"comparison"`
	State       statecopy.Content  `json:"state,omitzero"`
	Occupant    *statecopy.Content `json:"occupant,omitempty"`
	Transaction string             `json:"transaction,omitempty"`
	Backup      string             `json:"backup,omitempty"`
	Retirement  string             `json:"retirement,omitempty"`
	Before      *verify.Verdict    `json:"verification_before,omitempty"`
	After       *verify.Verdict    `json:"verification_after,omitempty"`
}

type newBackendDocument struct {
	Block       string   `json:"block"`
	Omitted     []string `json:"omitted"`
	File        string   `json:"file,omitempty"`
	Transaction string   `json:"transaction,omitempty"`
}

func migrationDocumentOf(m *statecopy.Migration) (document migrationDocument) {
	if m == nil {
		return document
	}
	document.Written = m.ConfigTransaction != ""
	document.Warnings = m.Warnings
	document.Verdict = m.Level()
	document.Carried = m.Carried
	document.Dropped = m.Dropped
	for _, step := range m.Steps {
		comparison := "bytes"
		if !step.SameBytes() {
			comparison = "objects"
		}
		document.Written = document.Written || step.Transaction != "" || step.Retirement != ""
		document.States = append(document.States, migratedDocument{
			step.Workspace, step.Source.Store.Location(), step.Destination.Store.Location(), step.Action, step.Done, comparison,
			step.State, step.Occupant, step.Transaction, step.Backup, step.Retirement, step.Before, step.After,
		})
	}
	if m.Backend != nil {
		document.Backend = &newBackendDocument{Block: m.Backend.String(), Omitted: m.Backend.Omitted, Transaction: m.ConfigTransaction}
		if m.Config != nil {
			document.Backend.File = m.Config.Path
		} else if m.Origin != nil {
			document.Backend.File = m.Origin.Own
		}
	}
	return document
}

type batchDocument struct {
	Written bool               `json:"written"`
	Failed  int                `json:"failed"`
	Rows    []batchRowDocument `json:"rows"`
}

type batchRowDocument struct {
	Origin string         `json:"origin"`
	Error  *errorDocument `json:"error,omitempty"`
	migrationDocument
}

func (f *factory) batchDocument(ctx context.Context, batch *statecopy.Batch) (document batchDocument) {
	for _, row := range batch.Rows {
		entry := batchRowDocument{Origin: row.Request.Origin, migrationDocument: migrationDocumentOf(row.Migration)}
		if row.Err != nil {
			document.Failed++
			entry.Error = &errorDocument{Message: f.Describe(ctx, row.Err), ExitCode: exitCode(row.Err)}
		}
		document.Written = document.Written || entry.Written
		document.Rows = append(document.Rows, entry)
	}
	return document
}
