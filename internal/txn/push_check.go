package txn

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/hashicorp/go-version"

	"github.com/tfsurgeon/tfsurgeon/internal/jsonspan"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// inspection is what Terraform's reader would refuse or skip in a state that statefile reads.
type inspection struct {
	faults []string
	// dialect is what today's Terraform skips, but the program that wrote it reads.
	dialect []string
}

// checkLoadable refuses a file with faults, or one that brings a dialect to a stored state without it.
func checkLoadable(file, stored *statefile.State) (notes []string, err error) {
	const mostShown = 20
	found := inspect(file)
	if len(found.dialect) > 0 && stored != nil && len(inspect(stored).dialect) == 0 {
		found.faults = append(found.faults, found.dialect...)
	}
	if len(found.faults) == 0 {
		return found.dialect, nil
	}
	if more := len(found.faults) - mostShown; more > 0 {
		found.faults = append(found.faults[:mostShown], fmt.Sprintf("and %d more", more))
	}
	return nil, fmt.Errorf("the file would fail to load in Terraform, or lose records there without a word:\n  %s\nCorrect it and push again", strings.Join(found.faults, "\n  "))
}

func inspect(state *statefile.State) *inspection {
	in := &inspection{}
	if _, err := state.Edit(); err != nil {
		in.fail("%v", cmp.Or(errors.Unwrap(err), err))
	}
	if !utf8.Valid(state.Text()) {
		in.fail("some characters are not UTF-8, and would be replaced; save the file as UTF-8")
	}
	if written := state.TerraformVersion(); written != "" {
		if _, err := version.NewVersion(written); err != nil {
			in.fail("terraform_version %q is not a version", written)
		}
	}
	root := jsonspan.NewCursor(state.Text()).Value()
	if state.Version() == 4 {
		in.current(root)
	} else {
		in.legacy(root, state.Version())
	}
	return in
}

func (in *inspection) fail(format string, args ...any) {
	in.faults = append(in.faults, fmt.Sprintf(format, args...))
}

// record checks that no field is repeated, and that one of the needed fields is there, as after a typo it is not.
func (in *inspection) record(where string, record jsonspan.Value, oneOf ...string) {
	var seen []string
	for name := range record.Members() {
		if name = strings.ToLower(name); slices.Contains(seen, name) {
			in.fail("%s has %q twice", where, name)
		}
		seen = append(seen, name)
	}
	if !slices.ContainsFunc(oneOf, func(name string) bool { return slices.Contains(seen, name) }) {
		in.fail("%s has no %q", where, oneOf[0])
	}
}

// decode reads as Terraform does, and quotes no value.
func (in *inspection) decode(where string, value jsonspan.Value, into any) bool {
	if value == nil {
		return true
	}
	err := json.Unmarshal(value, into)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		kind, _, _ := strings.Cut(mismatch.Value, " ")
		in.fail("%s has a wrong kind of value (%s)", strings.TrimSuffix(where+": "+mismatch.Field, ": "), kind)
	} else if err != nil {
		in.fail("%s: %v", where, err)
	}
	return err == nil
}

type legacyObject struct {
	ID         string                     `json:"id"`
	Attributes map[string]string          `json:"attributes"`
	Meta       map[string]json.RawMessage `json:"meta"`
	Tainted    bool                       `json:"tainted"`
}

func (in *inspection) legacy(root jsonspan.Value, formatVersion int) {
	in.record("the state", root, "modules")
	if serial := root.Field("serial"); !serial.IsNull() {
		in.decode("serial", serial, new(int64))
	}
	for module := range root.Field("modules").Elements() {
		path := strings.Join(module.Field("path").Strings(), ".")
		in.record("module "+path, module, "resources")
		if formatVersion == 1 {
			in.decode("the outputs of "+path, module.Field("outputs"), new(map[string]string))
		} else {
			in.decode("the outputs of "+path, module.Field("outputs"), new(map[string]struct {
				Sensitive bool   `json:"sensitive"`
				Type      string `json:"type"`
			}))
		}
		for key, resource := range module.Field("resources").Members() {
			where := key + " in " + path
			if resource.Field("primary") != nil {
				in.record(where, resource, "primary")
			} else if resource.Field("deposed").Index(0) == nil && resource.Field("tainted").Index(0) == nil {
				in.fail(`%s has no "primary"`, where)
			}
			var fields struct {
				Type      string         `json:"type"`
				Provider  string         `json:"provider"`
				DependsOn []string       `json:"depends_on"`
				Primary   legacyObject   `json:"primary"`
				Deposed   []legacyObject `json:"deposed"`
			}
			in.decode(where, resource, &fields)
			if strings.Contains(fields.Provider, "${") {
				in.fail("%s: %q is not a provider address", where, fields.Provider)
			}
			if resource.Field("tainted").Index(0) != nil {
				in.dialect = append(in.dialect, where+` has a "tainted" list, which only Terraform 0.6 and older keep`)
			}
		}
	}
}
