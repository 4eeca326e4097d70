package statefile

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/tombstone"
)

// Problem is why bytes could not be read as a state. More may be added.
type Problem string

// The problems.
const (
	Empty         Problem = "empty"
	Truncated     Problem = "truncated"
	Interrupted   Problem = "interrupted" // a write by tfsurgeon did not finish
	Damaged       Problem = "damaged"     // not JSON
	Invalid       Problem = "invalid"     // JSON that breaks the state format
	Encrypted     Problem = "encrypted"
	Unsupported   Problem = "unsupported" // a format version other than 1 to 4
	NotState      Problem = "not-state"   // some other file
	BackendRecord Problem = "backend-record"
	TooLarge      Problem = "too-large"
	Retired       Problem = "retired" // what `migrate --retire-source` leaves in a state's place
)

// ParseError says why bytes are not a readable state. It quotes no attribute values.
type ParseError struct {
	Problem      Problem
	Message      string
	Line, Column int // from 1, or 0 where no place applies
}

func (e *ParseError) Error() string {
	if e.Line == 0 {
		return e.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

const rebuildAdvice = ". If the state is lost, `tfsurgeon repair --restore FILE` rebuilds it from this file"

func identifyByStart(text []byte) error {
	starts := func(prefix string) bool { return bytes.HasPrefix(text, []byte(prefix)) }
	switch {
	case len(text) == 0:
		return &ParseError{Problem: Empty, Message: "the file is empty"}
	case isBlank(text):
		return &ParseError{Problem: Empty, Message: "the file is empty but for white space"}
	case len(bytes.TrimLeft(text, "\x00")) == 0:
		return &ParseError{Problem: Empty, Message: "the file is empty but for NUL bytes, as a crash or a full disk leaves it"}
	case starts("\x18"):
		return &ParseError{Problem: Interrupted, Message: "a tfsurgeon write was interrupted; run `tfsurgeon repair` to restore the state from its journal"}
	case starts("tfstate"):
		return &ParseError{Problem: Unsupported, Message: "this is the binary state format from before Terraform 0.3; `terraform refresh` with 0.6.16 converts it"}
	case starts("PK\x03\x04") && bytes.Contains(text, []byte("tfplan")):
		return &ParseError{Problem: NotState, Message: "this is a saved plan, not a state" + rebuildAdvice}
	case starts("tfplan"):
		return &ParseError{Problem: NotState, Message: "this is a saved plan, not a state"}
	case starts("PK\x03\x04"):
		return &ParseError{Problem: NotState, Message: "this is a zip archive, not a state"}
	case starts("version https://git-lfs"):
		return &ParseError{Problem: NotState, Message: "this is a Git LFS pointer, not a state; fetch the file with `git lfs pull`"}
	}
	return nil
}

func syntaxProblem(text []byte, err error) error {
	syntax, ok := errors.AsType[*jsonspan.SyntaxError](err)
	if !ok {
		return err
	}
	problem := &ParseError{Problem: Damaged, Line: syntax.Line, Column: syntax.Column}
	switch rest := text[syntax.Offset:]; {
	case syntax.TooDeep:
		problem.Problem = TooLarge
		problem.Message = syntax.Reason
	case syntax.Truncated:
		problem.Problem = Truncated
		problem.Message = "the file is cut short: its JSON never ends"
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		problem.Message = "the file holds git conflict markers"
	case len(bytes.TrimLeft(rest, "\x00")) == 0:
		problem.Message = "the file ends in NUL bytes, as a crash or a full disk leaves it"
	case regexp.MustCompile(`(?m)^(resource "|provider "|variable "|module "|terraform \{)`).Match(text[:min(len(text), 4096)]):
		return &ParseError{Problem: NotState, Message: "this is Terraform configuration or the text of `terraform show`, not a state"}
	default:
		problem.Message = "the file is not valid JSON: " + syntax.Reason
	}
	return problem
}

// identifyByFields sets the version, or says what else the JSON is.
func (r *reader) identifyByFields() error {
	has := func(name string) bool { return !r.field(name).IsNull() }
	notState := func(message string) error { return &ParseError{Problem: NotState, Message: message} }
	version := r.field("version")
	if has(tombstone.Field) {
		if stone := tombstone.Read(r.text); stone != nil {
			return &ParseError{Problem: Retired, Message: stone.String()}
		}
	}
	switch kind := r.root.Of(r.text).Kind(); {
	case kind != jsonspan.Object:
		return notState(fmt.Sprintf("the JSON is %s, not a state", kind))
	case !version.IsNull():
	case r.field("encryption_version").Str() != "":
		return &ParseError{Problem: Encrypted, Message: "the state is encrypted by OpenTofu; work on it from its root module, or read a plain copy from `tofu state pull`"}
	case has("format_version") && (has("planned_values") || has("resource_changes")):
		return notState("this is a plan as `terraform show -json` prints it, not a state" + rebuildAdvice)
	case has("format_version") && !has("provider_schemas"):
		return notState("this is the output of `terraform show -json`, which lacks the serial, lineage and private data of a state; use `terraform state pull`" + rebuildAdvice)
	case has("resources") || has("modules") || has("lineage"):
		return r.invalid(r.root.Start, `the state has no "version"`)
	default:
		return notState(`this JSON is not a state: it has no "version"`)
	}
	var err error
	if r.version, err = strconv.Atoi(string(version)); err != nil {
		return r.invalid(r.fields["version"].Start, `"version" is not a whole number`)
	}
	if r.version < 1 || r.version > 4 {
		problem := r.invalid(r.fields["version"].Start, fmt.Sprintf("the state has format version %d, and only versions 1 to 4 are known", r.version))
		problem.Problem = Unsupported
		return problem
	}
	if r.version == 3 && (has("backend") || has("state_store")) && !r.hasLegacyContent() {
		return &ParseError{Problem: BackendRecord, Message: "this is the backend record that `terraform init` keeps in .terraform, not a state; name the root module's directory instead"}
	}
	return nil
}

func (r *reader) hasLegacyContent() bool {
	for module := range r.field("modules").Elements() {
		if len(module.Field("resources").SortedMembers())+len(module.Field("outputs").SortedMembers()) > 0 {
			return true
		}
	}
	return false
}
