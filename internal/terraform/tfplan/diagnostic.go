package tfplan

import (
	"fmt"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/terraform/errtext"
)

// Severity tells errors from warnings.
type Severity = tfjson.DiagnosticSeverity

// The severities.
const (
	SeverityError   = tfjson.DiagnosticSeverityError
	SeverityWarning = tfjson.DiagnosticSeverityWarning
)

// Diagnostic is one of Terraform's errors or warnings, without its snippet,
// which quotes source and values.
type Diagnostic struct {
	Severity Severity `json:"severity"`
	Summary  string   `json:"summary"`
	Detail   string   `json:"detail,omitempty"`
	Address  string   `json:"address,omitempty"`
	// Range may be nil. Its file name is relative to the root module, with
	// forward slashes. One read from text output has only lines.
	Range *tfjson.Range `json:"range,omitempty"`
}

func (d Diagnostic) String() string {
	text := d.Summary
	if d.Address != "" {
		text = d.Address + ": " + text
	}
	if d.Range != nil {
		text += fmt.Sprintf(" (%s line %d)", d.Range.Filename, d.Range.Start.Line)
	}
	if d.Detail != "" {
		text += "\n  " + strings.ReplaceAll(strings.ReplaceAll(d.Detail, "\n\n", "\n"), "\n", "\n  ")
	}
	return text
}

// LostProvider reports whether the error only says that a call to the provider got no answer.
func (d Diagnostic) LostProvider() bool { return errtext.ProviderLost(d.Summary) }
