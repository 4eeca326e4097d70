// Package display spells an object and its values as HCL, for people to read.
package display

import (
	"fmt"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/object/secret"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Object shows an object much as `terraform state show` does, masked.
func Object(style termtext.Style, o *statefile.Object, masker *secret.Masker) string {
	addr := o.Addr()
	heading := "# " + addr.String() + ":"
	if key := o.Ref().Deposed; key != "" {
		heading += " (deposed object " + key + ")"
	}
	if o.Tainted() {
		heading += " (tainted)"
	}
	lines := []string{style.Bold(termtext.Line(heading))}
	if provider := o.Provider(); provider != "" {
		lines = append(lines, style.Dim(termtext.Line("# provider: "+provider)))
	}
	if dependencies := o.Dependencies(); len(dependencies) > 0 {
		lines = append(lines, style.Dim(termtext.Line("# depends on: "+strings.Join(dependencies, ", "))))
	}
	keyword := "resource"
	if addr.Mode == statefile.Data {
		keyword = "data"
	}
	return fmt.Sprintf("%s\n%s %s %s %s\n", strings.Join(lines, "\n"), keyword, String(addr.Type), String(addr.Name), Value(masker.Attributes()))
}
