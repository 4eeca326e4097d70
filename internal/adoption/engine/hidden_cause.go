package engine

import (
	"fmt"
	"strings"
	"unicode/utf8"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/tfsurgeon/tfsurgeon/internal/object/attr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// hiddenCause explains a planned change in which every value looks the same before and after, and says what to do.
func (o *object) hiddenCause(planned *tfjson.ResourceChange) string {
	attribute := binaryAttribute(o.observed)
	if attribute != "" {
		argument := "the argument that takes base64"
		for _, name := range []string{"binary_" + attribute, attribute + "_base64"} {
			if o.schema.Fields[name] != nil {
				argument = name
			}
		}
		return fmt.Sprintf("%s holds bytes that are not text, which no string in a configuration can match; "+
			"write the block yourself, with that value in %s, and run this again", attribute, argument)
	}
	cause := "the plan shows no attribute that differs"
	if planned.ActionReason != "" {
		cause += ", and gives the reason \"" + strings.ReplaceAll(string(planned.ActionReason), "_", " ") + "\""
	}
	return cause + "; write an import block for it, and read what `terraform plan` says"
}

// binaryAttribute names the first attribute with bytes that are not UTF-8, for which a plan has U+FFFD, or returns "".
func binaryAttribute(object attr.Object) string {
	for _, name := range attr.Keys(object) {
		found := false
		attr.Leaves(object[name], func(_ statefile.Path, leaf any) {
			text, _ := leaf.(string)
			found = found || strings.ContainsRune(text, utf8.RuneError)
		})
		if found {
			return name
		}
	}
	return ""
}
